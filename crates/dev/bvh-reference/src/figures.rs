//! The result of the CPU walk, and its comparison with the GPU's report.

use std::collections::BTreeMap;

use upsweep_bvh_stats::{FaultKind, Report};

/// The CPU's counterpart of a [`Report`]. Its areas have not been divided by the root's.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Figures {
    pub inner_nodes: u64,
    pub valid_children: u64,
    pub leaf_items: u64,
    pub triangles: u64,
    pub leaves_by_depth: Vec<u64>,
    pub node_area: f64,
    pub leaf_area: f64,
    pub weighted_area: f64,
    pub root_area: f64,
    pub header_area: Option<f64>,
    pub leaf_bytes: u64,
    pub leaf_bytes_used: u64,
    /// The count and the lowest byte offset of each kind of fault.
    pub faults: BTreeMap<FaultKind, (u64, u64)>,
}

impl Figures {
    pub(crate) fn fault(&mut self, kind: FaultKind, offset: usize) {
        let (count, first) = self.faults.entry(kind).or_insert((0, u64::MAX));
        *count += 1;
        *first = (*first).min(offset as u64);
    }

    /// Returns a line of text for each figure on which `report` disagrees. The report must have been made without
    /// spatial splits.
    pub fn differences(&self, report: &Report) -> Vec<String> {
        let mut lines = Vec::new();
        macro_rules! exact {
            ($($name:ident: $gpu:expr, $cpu:expr;)*) => {$(
                if $gpu != $cpu {
                    lines.push(format!("{} is {:?}, not {:?}", stringify!($name), $gpu, $cpu));
                }
            )*};
        }
        let faults = report.faults.iter().map(|it| (it.kind, (it.count, it.first_offset)));
        let faults: BTreeMap<_, _> = faults.collect();
        let outside = self.faults.get(&FaultKind::LeafOutsideParent).map_or(0, |it| it.0);
        exact! {
            faults: faults, self.faults;
            inner_nodes: report.inner_nodes, self.inner_nodes;
            valid_children: report.valid_children, self.valid_children;
            leaves: report.leaves, self.leaves_by_depth.iter().sum::<u64>();
            leaf_items: report.leaf_items, self.leaf_items;
            triangles: report.triangles, self.triangles;
            max_depth: report.max_depth as usize + 1, self.leaves_by_depth.len();
            leaves_by_depth: report.leaves_by_depth, self.leaves_by_depth;
            leaves_outside_parent: report.leaves_outside_parent, outside;
            leaf_bytes: report.leaf_bytes, self.leaf_bytes;
        }

        let over = |part: f64, whole: f64| if whole == 0.0 { 0.0 } else { part / whole };
        let utilisation = over(self.leaf_bytes_used as f64, self.leaf_bytes as f64);
        let sah = |area| over(area, self.root_area);
        let close = [
            ("sah_nodes", report.sah_nodes, sah(self.node_area)),
            ("sah_leaves", report.sah_leaves, sah(self.leaf_area)),
            ("sah_leaves_weighted", report.sah_leaves_weighted, sah(self.weighted_area)),
            ("root_area", report.root_area, self.root_area),
            ("header_area", report.header_area.unwrap_or(-1.0), self.header_area.unwrap_or(-1.0)),
            ("leaf_utilisation", report.leaf_utilisation, utilisation),
        ];
        for (name, gpu, cpu) in close {
            let agrees = (gpu - cpu).abs() <= 1e-6 * cpu.abs();
            if !agrees {
                lines.push(format!("{name} is {gpu:e}, not {cpu:e}"));
            }
        }
        lines
    }
}
