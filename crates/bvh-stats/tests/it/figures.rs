//! The figures of sound QBVH6 trees.

use upsweep_bvh_reference::{Bounds, Header, Leaves, Quad, Tree, encode};
use upsweep_bvh_stats::{Format, Inspector, Report, Slice, blocking};
use upsweep_testkit::{both_paths, portable, tuned};

use crate::support::*;

fn every_kind() -> Tree {
    let half = Bounds { upper: [0.5; 3], ..UNIT };
    let entries = node([Tree::Procedural(half, 10), Tree::Procedural(half, 5)]);
    let quads = Tree::quads(vec![quad(true), quad(false)]);
    Tree::inner(vec![None, Some(Tree::Instance(half)), Some(quads), None, Some(entries)])
}

#[test]
fn a_tree_with_every_kind_of_leaf_gives_the_figures_worked_out_by_hand() {
    let report = checked(&encode(&every_kind(), Header::LevelZero));
    assert!(report.is_sound());
    assert_eq!((report.inner_nodes, report.valid_children, report.leaves), (2, 5, 4));
    assert_eq!((report.leaf_items, report.triangles), (18, 3));
    assert_eq!((report.max_depth, &report.leaves_by_depth[..]), (3, &[0, 0, 2, 2][..]));
    assert_eq!((report.node_bytes, report.leaf_bytes, report.buffer_bytes), (128, 384, 640));
    assert_eq!((report.node_share(), report.leaf_share()), (0.2, 0.6));
    assert_eq!(report.header_area, Some(3.0));
    assert_close(report.root_area, 3.0);
    assert_close(report.sah_nodes, 1.25);
    assert_close(report.sah_leaves, 1.75);
    assert_close(report.sah_total(), 3.0);
    assert_close(report.sah_leaves_weighted, 3.0 + 16.0 * 0.25);
    assert_close(report.node_utilisation, 5.0 / 12.0);
    assert_close(report.leaf_utilisation, (384.0 - 12.0 - 44.0) / 384.0);
}

#[test]
fn either_header_or_a_given_offset_leads_to_the_root() {
    let expected = checked(&encode(&every_kind(), Header::LevelZero));
    let grl = encode(&every_kind(), Header::Grl);
    assert_eq!(inspect(tuned(), Format::qbvh6().root(192), &grl), checked(&grl));
    let mut report = checked(&grl);
    report.buffer_bytes -= 64;
    assert_eq!(report, expected);

    let mut report =
        inspect(tuned(), Format::qbvh6().root(0), &encode(&every_kind(), Header::None));
    assert_eq!(report.header_area.replace(3.0), None);
    report.buffer_bytes += 128;
    assert_eq!(report, expected);
}

#[test]
fn the_empty_scene_is_sound() {
    let report = checked(&encode(&node([]), Header::LevelZero));
    assert!(report.is_sound());
    assert_eq!((report.inner_nodes, report.leaves, report.max_depth), (1, 0, 1));
    assert_eq!((report.sah_total(), report.root_area, report.header_area), (0.0, 0.0, Some(0.0)));
}

#[test]
fn random_trees_agree_with_the_cpu_on_both_paths() {
    for leaves in [1, 2, 6, 7, 215, 256, 257, 5000] {
        for gpu in both_paths() {
            let report = checked_on(gpu, &random_tree(leaves as u64, leaves));
            assert_eq!((report.leaves, faults(&report)), (leaves as u64, vec![]));
        }
    }
}

#[test]
fn a_level_may_have_more_slots_than_its_dispatch_has_threads() {
    // Deep levels get few workgroups, so this puts a large tree below a chain of 20 nodes.
    let bush = Tree::random(1, UNIT, 40_000, Leaves::Quads);
    let report = checked(&encode(&(0..20).fold(bush, |tree, _| node([tree])), Header::Grl));
    assert_eq!((report.leaves, faults(&report)), (40_000, vec![]));
}

#[test]
fn a_workgroup_limit_of_two_changes_nothing() {
    let gpu = portable().with_limits(|limits| limits.max_compute_workgroups_per_dimension = 2);
    assert!(checked_on(&gpu, &random_tree(3, 10_000)).is_sound());
}

#[test]
fn areas_may_leave_the_range_of_f32() {
    for (start, size) in [(0.0, 1e-40), (0.0, 1e-25), (-5e37, 1e38), (1e6, 1.0)] {
        let space = Bounds { lower: [start; 3], upper: [start + size; 3] };
        let report = checked(&encode(&Tree::random(4, space, 200, Leaves::Mixed), Header::Grl));
        assert!(report.is_sound() && report.sah_leaves > 0.0, "{size}: {report:?}");
    }
}

#[test]
fn tiny_boxes_in_a_huge_scene_keep_their_relative_accuracy() {
    let speck = |at: f64| {
        let leaf = Tree::Instance(Bounds { lower: [at; 3], upper: [at + 1.0 / 65536.0; 3] });
        node([leaf])
    };
    let vast = Bounds { lower: [0.0; 3], upper: [2f64.powi(40); 3] };
    let root =
        Tree::Inner(vast, vec![Some(Tree::Inner(vast, vec![Some(speck(0.0)), Some(speck(1.0))]))]);
    assert_close(checked(&encode(&root, Header::Grl)).sah_leaves, 2.0 * 2f64.powi(-112));
}

#[test]
fn containment_is_exact_to_the_last_bit() {
    // The upper plane, 1 + 3 * 2^-24, is not an f32. With its margin it lies just above 1 + 5 * 2^-24.
    let ulp = f64::from(f32::EPSILON);
    let bounds = Bounds { lower: [1.0; 3], upper: [1.0 + 1.5 * ulp; 3] };
    for (ulps, outside) in [(-1.5, 1), (-1.0, 0), (0.0, 0), (2.0, 0), (3.0, 1)] {
        let vertices = [[1.0; 3], [1.0; 3], [1.0; 3], [1.0, (1.0 + ulps * ulp) as f32, 1.0]];
        let leaf = Tree::Quads(bounds, vec![Quad { vertices, is_pair: true }]);
        let report = checked(&encode(&node([leaf]), Header::LevelZero));
        assert_eq!(report.leaves_outside_parent, outside, "{ulps} ulps from 1");
    }
}

#[test]
fn a_hundred_runs_write_the_same_bytes_even_when_slots_race_for_nodes() {
    let mut bytes = random_tree(5, 3000);
    for step in (ROOT + 22..bytes.len()).step_by(64 * 7) {
        bytes[step] &= !3;
    }
    assert!(!checked(&bytes).is_sound());
    let gpu = tuned();
    let (tree, report) = (gpu.buffer(&bytes), gpu.garbage(Report::SIZE));
    let inspector = Inspector::new(&gpu.context).unwrap();
    let format = Format::qbvh6().depth_limit(10);
    let plan = inspector
        .inspect(format, Slice::new(&tree, bytes.len() / 64), report.slice())
        .plan()
        .unwrap();
    let run = || {
        gpu.run(&plan);
        report.read()
    };
    let first = run();
    assert!((1..100).all(|_| run() == first));
}

#[test]
fn a_host_slice_may_end_in_part_of_a_block() {
    let bytes = random_tree(6, 50);
    let ragged = [&bytes[..], &[0xff; 7]].concat();
    assert_eq!(blocking::inspect(Format::qbvh6(), &ragged), Ok(checked(&bytes)));
}
