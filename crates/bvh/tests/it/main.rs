//! Compares trees and queries with the CPU references in `upsweep-bvh-reference`, on both paths.

mod arguments;
mod builds;
mod queries;
mod scenes;
mod walks;

use upsweep_bvh::{Bvh, Node, Primitives};
use upsweep_testkit::{Gpu, Guarded, run_on_garbage};

fn bvh(gpu: &Gpu) -> Bvh {
    Bvh::new(&gpu.context).unwrap()
}

/// Builds a tree in dirty memory. Returns its nodes, and the number of primitives that were left out.
fn build(gpu: &Gpu, primitives: Primitives<'_>) -> (Guarded<Node>, u32) {
    let (bvh, nodes, left_out) =
        (bvh(gpu), gpu.dirty(primitives.node_capacity()), gpu.dirty::<u32>(1));
    run_on_garbage!(gpu, bvh.build(primitives, nodes.slice()).left_out(left_out.slice())).unwrap();
    (nodes, left_out.read()[0])
}
