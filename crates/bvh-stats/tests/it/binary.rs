//! Trees of `BinaryNode`s, both written out here and built by the obvhs crate.

use upsweep_bvh_reference::obvhs::bvh2::Bvh2ValidationResult;
use upsweep_bvh_reference::obvhs::bvh2::builder::build_bvh2_from_tris;
use upsweep_bvh_reference::obvhs::{BvhBuildParams, test_util};
use upsweep_bvh_reference::walk_binary;
use upsweep_bvh_stats::FaultKind::*;
use upsweep_bvh_stats::{BinaryNode, Format, Report};
use upsweep_testkit::{portable, tuned};

use crate::support::*;

/// Builds a tree over a terrain with obvhs. Returns its nodes, and the counts from obvhs's own validation.
pub(crate) fn built_by_obvhs(
    resolution: usize,
    seed: u32,
    params: BvhBuildParams,
) -> (Vec<BinaryNode>, Bvh2ValidationResult) {
    let triangles = test_util::geometry::demoscene(resolution, seed % 1000);
    let bvh = build_bvh2_from_tris(&triangles, params, &mut Default::default());
    let nodes = bvh.nodes.iter().map(|node| BinaryNode {
        lower: node.aabb().min.into(),
        upper: node.aabb().max.into(),
        first: node.first_index,
        count: node.prim_count,
    });
    (nodes.collect(), bvh.validate(&triangles, false, false))
}

/// Returns the GPU's report on a binary tree, after asserting that it agrees with the CPU walk.
#[track_caller]
pub(crate) fn checked_binary(nodes: &[BinaryNode]) -> Report {
    let report = inspect(portable(), Format::binary(), nodes);
    let differences = walk_binary(nodes, Format::DEFAULT_DEPTH_LIMIT).differences(&report);
    assert!(differences.is_empty(), "{differences:#?}");
    report
}

fn cube(side: f32, first: u32, count: u32) -> BinaryNode {
    BinaryNode { lower: [0.0; 3], upper: [side; 3], first, count }
}

#[test]
fn trees_from_obvhs_are_sound_and_have_the_counts_that_it_gives() {
    for params in [BvhBuildParams::fastest_build(), BvhBuildParams::slow_build()] {
        let (nodes, own) = built_by_obvhs(60, 1, params);
        let report = checked_binary(&nodes);
        assert_eq!(faults(&report), []);
        assert_eq!(report.inner_nodes + report.leaves, own.node_count as u64);
        assert_eq!(
            (report.leaves, report.leaf_items),
            (own.leaf_count as u64, own.prim_count as u64)
        );
        // obvhs has its root at depth 0.
        assert_eq!(report.max_depth, own.max_depth + 1);
        for (depth, leaves) in own.leaves_at_depth {
            assert_eq!(report.leaves_by_depth[depth as usize + 1], leaves.into());
        }
        assert_eq!(inspect(tuned(), Format::binary(), &nodes), report);
    }
}

#[test]
fn the_root_may_be_a_leaf_or_come_last() {
    let report = checked_binary(&[cube(2.0, 0, 5)]);
    assert_eq!((report.inner_nodes, &report.leaves_by_depth[..]), (0, &[0, 1][..]));
    assert_eq!((report.sah_nodes, report.sah_leaves_weighted, report.root_area), (0.0, 5.0, 12.0));

    let nodes = [cube(1.0, 0, 1), cube(2.0, 1, 1), cube(2.0, 0, 0)];
    let report = inspect(portable(), Format::binary().root(64), &nodes);
    assert_eq!((faults(&report), report.sah_total()), (vec![], 2.25));
}

#[test]
fn no_nodes_or_a_lone_childless_root_are_the_empty_scene() {
    let unbounded = BinaryNode { lower: [f32::INFINITY; 3], ..cube(-f32::INFINITY, 0, 0) };
    for nodes in [&[][..], &[BinaryNode::default()], &[unbounded]] {
        let report = checked_binary(nodes);
        assert_eq!((faults(&report), report.leaves, report.sah_total()), (vec![], 0, 0.0));
    }
}

#[test]
fn an_unwritten_buffer_is_not_the_empty_scene() {
    for len in [2, 3, 1000] {
        let report = checked_binary(&vec![BinaryNode::default(); len]);
        assert_eq!(faults(&report), [(ChildlessNode, 1, 0)]);
    }
}

#[test]
fn counts_may_pass_32_bits() {
    let leaf = cube(f32::MAX, 0, u32::MAX);
    let report = checked_binary(&[cube(f32::MAX, 1, 0), leaf, leaf]);
    assert_eq!(report.leaf_items, 2 * u64::from(u32::MAX));
}

#[test]
fn each_fault_has_its_count_and_its_offender() {
    let sound =
        [cube(4.0, 1, 0), cube(1.0, 0, 1), cube(2.0, 3, 0), cube(1.0, 1, 1), cube(2.0, 2, 1)];
    let cases = [
        (2, cube(2.0, 4, 0), (ChildOutsideBuffer, 1, 64)),
        (2, cube(2.0, u32::MAX, 0), (ChildOutsideBuffer, 2, 64)),
        (2, cube(2.0, 0, 0), (ChildlessNode, 1, 64)),
        (2, cube(2.0, 1, 0), (ReachedTwice, 2, 32)),
        (2, cube(f32::NAN, 3, 0), (NonFiniteBox, 1, 64)),
        (3, cube(-1.0, 1, 1), (InvertedBox, 1, 96)),
        (4, cube(2f32.next_up(), 2, 1), (LeafOutsideParent, 1, 128)),
        (2, cube(5.0, 3, 0), (NodeOutsideParent, 1, 64)),
    ];
    for (index, node, fault) in cases {
        let mut nodes = sound;
        nodes[index] = node;
        assert_eq!(faults(&checked_binary(&nodes)), [fault]);
    }
}
