//! Leaf lists that are so long, and shared by so many slots, that reading each one item by item would take far too
//! long. These tests cover the summaries of `qbvh6_lists.wgsl`.

use upsweep_bvh_reference::{Header, Leaves, Tree, encode};
use upsweep_bvh_stats::{FaultKind, Format};
use upsweep_testkit::tuned;

use crate::support::*;

#[test]
fn lists_of_any_length_are_counted_in_full() {
    // The lists start at block 4, so these lengths make them end on either side of each tier's summaries.
    for blocks in [27, 28, 29, 60, 1019, 1020, 1021, 70_000] {
        let mut quads = vec![quad(true); blocks];
        quads[blocks * 2 / 3].vertices[1][0] = 2.0;
        let bytes = encode(&node([Tree::Quads(UNIT, quads)]), Header::Grl);
        let report = checked(&bytes);
        assert_eq!((report.triangles, report.leaves_outside_parent), (2 * blocks as u64, 1));

        let lists = [Tree::Procedural(UNIT, 5), Tree::Procedural(UNIT, 13 * blocks - 6)];
        let report = checked(&encode(&node(lists), Header::Grl));
        assert_eq!((report.leaf_items, faults(&report)), (13 * blocks as u64 - 1, vec![]));
    }
}

#[test]
fn a_list_may_start_within_a_block_that_has_a_summary() {
    let lists = node([Tree::Procedural(UNIT, 5), Tree::Procedural(UNIT, 600)]);
    let bytes = encode(&node([Tree::Instance(UNIT), lists]), Header::None);
    let padded = [&edited(&[0; 28 * 64], 0, 28u64 * 64)[..], &bytes].concat();
    assert_eq!(checked(&padded).leaf_items, 606);
}

#[test]
fn every_leaf_may_share_one_long_list() {
    let (leaves, length) = (30_000u64, 100_000u64);
    let mut bytes = encode(&Tree::random(7, UNIT, leaves as usize, Leaves::Quads), Header::None);
    let list = bytes.len() / 64;
    let (mut nodes, mut redirected) = (vec![0], 0);
    while let Some(block) = nodes.pop() {
        let node = &mut bytes[64 * block..][..64];
        let slots = (0..6).filter(|slot| node[28 + slot] <= node[34 + slot]).count();
        let first = block + bytemuck::pod_read_unaligned::<u32>(&node[12..16]) as usize;
        if node[16] == 4 {
            node[12..16].copy_from_slice(&((list - block) as u32).to_le_bytes());
            node[22..28].fill(0);
            redirected += slots as u64;
        } else if node[22..28].iter().all(|slot| slot >> 2 == 0) {
            nodes.extend(first..first + slots);
        }
    }
    assert!(redirected > leaves / 2);
    bytes.resize(bytes.len() + 64 * length as usize, 0);
    let format = Format::qbvh6().root(0).spatial_splits();
    let report = inspect(tuned(), format, &bytes);
    assert_eq!(faults(&report), [(FaultKind::EndlessLeaf, redirected, 64 * list)]);

    let ended = inspect(tuned(), format, &edited(&bytes, bytes.len() - 64 + 12, 1u32 << 22));
    assert_eq!(faults(&ended), [(FaultKind::ReachedTwice, 2 * (redirected - 1), 64 * list)]);
    assert_eq!(ended.leaf_items, report.leaf_items + redirected * length);
}
