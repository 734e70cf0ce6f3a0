//! Each kind of fault in a QBVH6 tree, with its count and its first offender.

use upsweep_bvh_reference::{Header, Tree, encode};
use upsweep_bvh_stats::FaultKind::*;
use upsweep_bvh_stats::Format;
use upsweep_testkit::tuned;

use crate::support::*;

/// The byte offsets of the root's two children in [`two_by_two`].
const LEFT: usize = ROOT + 64;
const RIGHT: usize = ROOT + 128;
/// The byte offset of the four quads: two of the left node, and then two of the right.
const QUADS: usize = ROOT + 192;

/// Returns a sound tree whose root has two inner nodes, each with two leaves of one quad.
fn two_by_two() -> Vec<u8> {
    let half = node([Tree::quads(vec![quad(true)]), Tree::quads(vec![quad(false)])]);
    encode(&node([half.clone(), half]), Header::LevelZero)
}

// Each line is a test that writes a value at a byte offset, and expects one fault: its kind, count and offset.
macro_rules! edits {
    ($($name:ident: $at:expr, $value:expr => $fault:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(faults(&checked(&edited(&two_by_two(), $at, $value))), [$fault]);
        }
    )*};
}

edits! {
    an_unknown_header: 0, 7u32 => (UnknownHeader, 1, 0);
    a_root_past_the_end: 0, 6400u32 => (ChildOutsideBuffer, 1, 0);
    one_child_past_the_end: RIGHT + 12, 4i32 => (ChildOutsideBuffer, 1, RIGHT);
    children_before_the_start: ROOT + 12, i32::MIN => (ChildOutsideBuffer, 2, ROOT);
    an_instance_cut_in_half: RIGHT + 16, 1u8 => (ChildOutsideBuffer, 1, RIGHT);
    an_unknown_node_type: LEFT + 16, 2u8 => (UnknownType, 2, LEFT);
    an_unknown_slot_type: ROOT + 23, 9u8 << 2 => (UnknownType, 1, ROOT);
    a_childless_node: RIGHT + 28, [255u8; 6] => (ChildlessNode, 1, RIGHT);
    a_node_reached_twice: ROOT + 22, 0u8 => (ReachedTwice, 1, LEFT);
    a_leaf_reached_twice: LEFT + 22, 0u8 => (ReachedTwice, 1, QUADS);
    a_quad_list_that_runs_into_the_next: QUADS + 12, 0u32 => (ReachedTwice, 1, QUADS + 64);
    a_root_that_is_its_own_child: ROOT + 12, 0i32 => (ReachedTwice, 1, ROOT);
    a_quad_list_that_runs_off_the_end: QUADS + 192 + 12, 0u32 => (EndlessLeaf, 1, QUADS + 192);
    procedural_blocks_with_no_entries: LEFT + 16, 3u8 => (EndlessLeaf, 2, QUADS);
    an_infinite_origin: LEFT + 4, f32::INFINITY => (NonFiniteBox, 2, LEFT);
    a_nan_origin_at_the_root: ROOT, f32::NAN => (NonFiniteBox, 2, ROOT);
    a_nan_scene_box: 8, f32::NAN => (NonFiniteBox, 1, 0);
    an_inverted_box: RIGHT + 41, 200u8 => (InvertedBox, 1, RIGHT);
    a_vertex_outside: QUADS + 64 + 20, -0.01f32 => (LeafOutsideParent, 1, QUADS + 64);
    a_nan_vertex: QUADS + 60, f32::NAN => (LeafOutsideParent, 1, QUADS);
}

#[test]
fn a_cycle_through_a_negative_distance() {
    let bytes = edited(&edited(&two_by_two(), RIGHT + 12, -2i32), RIGHT + 16, 0u8);
    assert_eq!(faults(&checked(&bytes)), [(ReachedTwice, 2, ROOT)]);
}

#[test]
fn a_procedural_list_that_runs_into_the_next() {
    // The second list ends in the first block, in the next block, or beyond a block that has a summary.
    for length in [3, 15, 1000] {
        let lists = [2, length].map(|entries| Tree::Procedural(UNIT, entries));
        let mut bytes = encode(&node(lists), Header::LevelZero);
        // The "last" flag of entry 1 is bit 20 of the word at byte 8.
        bytes[ROOT + 64 + 10] &= !(1 << 4);
        let last_block = ROOT + 64 + 64 * ((length + 1) / 13);
        assert_eq!(faults(&checked(&bytes)), [(ReachedTwice, 1, last_block)]);
    }
}

#[test]
fn instances_that_overlap() {
    let bytes = encode(&node([Tree::Instance(UNIT), Tree::Instance(UNIT)]), Header::LevelZero);
    assert_eq!(faults(&checked(&edited(&bytes, ROOT + 22, 1u8))), [(ReachedTwice, 1, ROOT + 128)]);
}

#[test]
fn inner_nodes_that_are_also_instances() {
    // One instance covers both nodes, and the other starts at the right one.
    let bytes = edited(&edited(&two_by_two(), LEFT + 16, 1u8), LEFT + 12, 0i32);
    assert_eq!(faults(&checked(&bytes)), [(ReachedTwice, 3, LEFT)]);
}

#[test]
fn an_inner_node_that_also_starts_a_quad_list() {
    let bytes = encode(&node([Tree::quads(vec![quad(true)])]), Header::LevelZero);
    let report = checked(&edited(&bytes, ROOT + 12, 0i32));
    assert!(faults(&report).contains(&(ReachedTwice, 1, ROOT)), "{report:?}");
}

#[test]
fn an_inner_node_that_also_holds_procedural_entries() {
    let lists = [1, 1].map(|entries| Tree::Procedural(UNIT, entries));
    let mut bytes = encode(&node(lists), Header::LevelZero);
    // Copy the entries' flags into the root's origin, and set the distance to its first child to 0.
    bytes.copy_within(ROOT + 64 + 8..ROOT + 64 + 16, ROOT + 8);
    assert_eq!(faults(&checked(&bytes)), [(ReachedTwice, 1, ROOT)]);
}

#[test]
fn only_a_mixed_root_is_the_empty_scene() {
    let bytes = edited(&encode(&node([]), Header::LevelZero), ROOT + 16, 4u8);
    assert_eq!(faults(&checked(&bytes)), [(ChildlessNode, 1, ROOT)]);
}

#[test]
fn spatial_splits_excuse_leaves_outside_but_still_count_them() {
    let bytes = edited(&two_by_two(), QUADS + 16, 3f32);
    let report = inspect(tuned(), Format::qbvh6().spatial_splits(), &bytes);
    assert_eq!((faults(&report), report.leaves_outside_parent), (vec![], 1));
}

#[test]
fn a_tree_may_reach_the_depth_limit_but_not_pass_it() {
    let chain = |levels| (1..levels).fold(Tree::Instance(UNIT), |tree, _| node([tree]));
    let most = Format::qbvh6().depth_limit(Format::MAX_DEPTH_LIMIT);
    for (format, limit) in [(Format::qbvh6(), 64), (most, 1024)] {
        let [full, over] = [limit, limit + 1].map(|it| encode(&chain(it), Header::LevelZero));
        let report = inspect(tuned(), format, &full);
        assert_eq!((faults(&report), report.max_depth as usize), (vec![], limit));
        let report = inspect(tuned(), format, &over);
        assert_eq!(faults(&report), [(TooDeep, 1, ROOT + 64 * (limit - 1))]);
    }
}
