//! The breadth-first walk, apart from any format.

use upsweep_bvh_stats::FaultKind;

use crate::Figures;

#[derive(Default)]
pub(crate) struct Leaf {
    pub(crate) items: u64,
    pub(crate) triangles: u64,
    pub(crate) bytes: u64,
    pub(crate) bytes_used: u64,
}

pub(crate) struct Child {
    pub(crate) offset: usize,
    /// The offset of a word that belongs to this child alone.
    pub(crate) identity: usize,
    pub(crate) area: f64,
    pub(crate) leaf: Option<Leaf>,
}

/// A format's nodes, named by their byte offsets.
pub(crate) trait Nodes {
    fn slots(&self, node: usize) -> impl Iterator<Item = usize>;
    fn may_be_empty_scene(&self, root: usize) -> bool;
    /// `None` after a fault that leaves nothing to read.
    fn child(&self, node: usize, slot: usize, figures: &mut Figures) -> Option<Child>;
}

pub(crate) struct Walk {
    pub(crate) figures: Figures,
    seen: Vec<u64>,
    next_level: Vec<usize>,
}

impl Walk {
    pub(crate) fn new(size: usize) -> Self {
        let figures = Figures { leaves_by_depth: vec![0], ..Default::default() };
        Self { figures, seen: vec![0; size.div_ceil(4 * 64)], next_level: Vec::new() }
    }

    pub(crate) fn run(mut self, nodes: &impl Nodes, root: Child, depth_limit: usize) -> Figures {
        self.reach(root, 1);
        for depth in 1..=depth_limit {
            for node in std::mem::take(&mut self.next_level) {
                let children_before = self.figures.valid_children;
                for slot in nodes.slots(node) {
                    self.figures.valid_children += 1;
                    if depth == depth_limit {
                        self.figures.fault(FaultKind::TooDeep, node);
                    } else if let Some(child) = nodes.child(node, slot, &mut self.figures) {
                        self.reach(child, depth + 1);
                    }
                }
                let is_childless = self.figures.valid_children == children_before;
                if is_childless && !(depth == 1 && nodes.may_be_empty_scene(node)) {
                    self.figures.fault(FaultKind::ChildlessNode, node);
                }
            }
        }
        self.figures
    }

    fn reach(&mut self, child: Child, depth: usize) {
        let figures = &mut self.figures;
        let (seen, bit) = (&mut self.seen[child.identity / 4 / 64], 1 << (child.identity / 4 % 64));
        let is_new = *seen & bit == 0;
        *seen |= bit;
        if !is_new {
            figures.fault(FaultKind::ReachedTwice, child.offset);
        }
        if is_new || child.leaf.is_some() {
            figures.leaves_by_depth.resize(depth + 1, 0);
        }
        let Some(leaf) = child.leaf else {
            figures.node_area += child.area;
            if is_new {
                figures.inner_nodes += 1;
                self.next_level.push(child.offset);
            }
            return;
        };
        figures.leaves_by_depth[depth] += 1;
        figures.leaf_items += leaf.items;
        figures.triangles += leaf.triangles;
        figures.leaf_bytes += leaf.bytes;
        figures.leaf_bytes_used += leaf.bytes_used;
        figures.leaf_area += child.area;
        figures.weighted_area += child.area * leaf.items.max(leaf.triangles) as f64;
    }
}
