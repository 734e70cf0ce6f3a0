//! The case of the BVH statistics. It inspects a random QBVH6 tree of quads, and its size is the number of leaves.

use anyhow::ensure;
use upsweep_bvh_reference::{Bounds, Header, Leaves, Tree, encode, walk_qbvh6};
use upsweep_bvh_stats::{Format, Inspector, Report, Slice};

use crate::Operand::{Checked, Input};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Depth, Primitive};

pub(crate) const PRIMITIVE: Primitive =
    Primitive { variants: upsweep_bvh_stats::variants, knobs: None, cases };

/// An upper bound on the bytes of a leaf's quads plus its share of the inner nodes.
const BYTES_PER_LEAF: u64 = 100;

fn cases() -> Vec<Case> {
    let case =
        Case::new("bvh_stats", inspect).timed(&[20], &["cpu"]).tested(Depth::Contracts).at(1500);
    vec![Case { largest_operand: Box::new(|leaves| BYTES_PER_LEAF * leaves), ..case }]
}

fn inspect(Size { len: leaves, live, .. }: Size) -> Workload {
    let space = Bounds::new([-1.0; 3], [1.0; 3]);
    let tree = encode(&Tree::random(0, space, leaves, Leaves::Quads), Header::LevelZero);
    let walk = |tree: &[u8]| walk_qbvh6(tree, None, Format::DEFAULT_DEPTH_LIMIT);
    // The count is in blocks of 64 bytes, so a smaller count cuts the tree short.
    let blocks = (tree.len() as u64 / 64 * live as u64 / leaves as u64) as usize;
    let expected = walk(&tree[..64 * blocks]);
    let check = Box::new(move |bytes: &[u8]| {
        let differences = expected.differences(&Report::from_bytes(bytes)?);
        ensure!(differences.is_empty(), "wrong result: {}", differences.join("; "));
        Ok(())
    });
    let on_cpu = Box::new(move |tree: &[u8]| {
        let found: u64 = std::hint::black_box(walk(tree)).leaves_by_depth.iter().sum();
        ensure!(found == leaves as u64, "wrong result: {found} leaves");
        Ok(())
    });
    let operands =
        vec![Input(bytemuck::pod_collect_to_vec(&tree)), Checked { size: Report::SIZE, check }];
    let workload = Workload::new("bvh_stats", operands, |on| {
        let (inspector, format) = (Inspector::new(on.context)?, Format::qbvh6());
        let report = Slice::at(on.words[1].buffer(), on.words[1].offset(), Report::SIZE);
        planned!(on, inspector.inspect(format, on.elements(0, format.block_size() / 4), report))
    });
    Workload { on_cpu: Some(on_cpu), count: Some(blocks as u32), ..workload }
}
