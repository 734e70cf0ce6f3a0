//! The statistics of a QBVH6 tree of quads. The size is its number of leaves.

use anyhow::ensure;
use upsweep_bvh_reference::{Bounds, Header, Leaves, Tree, encode, walk_qbvh6};
use upsweep_bvh_stats::{Format, Inspector, Report, Slice};

use super::Case;
use crate::figure::Implementation::Cpu;
use crate::job::Operand::{Input, Judged};
use crate::job::{Job, planned};

/// A leaf's quads and its share of the inner nodes take less than this.
const BYTES_PER_LEAF: u64 = 100;

pub(super) fn case() -> Case {
    Case {
        largest_operand: Box::new(|leaves| BYTES_PER_LEAF * leaves),
        ..Case::new("bvh_stats", &[20], &[Cpu], inspect)
    }
}

fn inspect(leaves: usize) -> Job {
    let space = Bounds::new([-1.0; 3], [1.0; 3]);
    let tree = encode(&Tree::random(0, space, leaves, Leaves::Quads), Header::LevelZero);
    let walk = |tree: &[u8]| walk_qbvh6(tree, None, Format::DEFAULT_DEPTH_LIMIT);
    let expected = walk(&tree);
    let judge = Box::new(move |bytes: &[u8]| {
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
        vec![Input(bytemuck::pod_collect_to_vec(&tree)), Judged { size: Report::SIZE, judge }];
    let job = Job::new("bvh_stats", operands, |on| {
        let (inspector, format) = (Inspector::new(on.context)?, Format::qbvh6());
        let tree = Slice::new(&on.buffers[0], on.buffers[0].size() / format.block_size());
        planned!(on, inspector.inspect(format, tree, Slice::new(&on.buffers[1], Report::SIZE)))
    });
    Job { on_cpu: Some(on_cpu), ..job }
}
