//! Compares trees and queries with the CPU references in `upsweep-bvh-reference`, on both paths.

mod arguments;
mod builds;
mod queries;
mod scenes;
mod walks;

use bytemuck::{Pod, cast_slice};
use upsweep_bvh::{Bvh, Node, Primitives};
use upsweep_testkit::{Gpu, Guarded, random_words, run_on_garbage};

/// Returns an output of `len` elements that hold random bytes.
fn dirty<T: Pod>(gpu: &Gpu, len: usize) -> Guarded<T> {
    gpu.guarded(cast_slice(&random_words(7, len * size_of::<T>() / 4)))
}

fn bvh(gpu: &Gpu) -> Bvh {
    Bvh::new(&gpu.context).unwrap()
}

/// Builds a tree in dirty memory. Returns its nodes, and the number of primitives that were left out.
fn build(gpu: &Gpu, primitives: Primitives<'_>) -> (Guarded<Node>, u32) {
    let (bvh, nodes, left_out) =
        (bvh(gpu), dirty(gpu, primitives.node_capacity()), dirty::<u32>(gpu, 1));
    run_on_garbage!(gpu, bvh.build(primitives, nodes.slice()).left_out(left_out.slice())).unwrap();
    (nodes, left_out.read()[0])
}
