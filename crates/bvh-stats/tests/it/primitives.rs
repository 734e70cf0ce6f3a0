//! Primitives that are missing, repeated or out of range.

use upsweep_bvh_reference::{Header, Tree, encode};
use upsweep_bvh_stats::FaultKind::{
    MissingPrimitive, PrimitiveOutOfRange, ReachedTwice, RepeatedPrimitive,
};
use upsweep_bvh_stats::{BinaryNode, FaultKind, Format, Report};
use upsweep_testkit::{Rng, portable, tuned};

use crate::support::{UNIT, inspect, node, quad};

/// Returns each fault's kind, its count, and its first primitive or else its first offset.
fn faults(report: &Report) -> Vec<(FaultKind, u64, u64)> {
    let first =
        |it: &upsweep_bvh_stats::Fault| it.first_primitive.map_or(it.first_offset, Into::into);
    report.faults.iter().map(|it| (it.kind, it.count, first(it))).collect()
}

/// Returns a tree in heap order, whose leaves have the given `first` and `count`.
fn heap(leaves: &[(u32, u32)]) -> Vec<BinaryNode> {
    let inner = (0..leaves.len() as u32 - 1).map(|index| (2 * index + 1, 0));
    let node = |(first, count)| BinaryNode { upper: [1.0; 3], first, count, ..Default::default() };
    inner.chain(leaves.iter().copied()).map(node).collect()
}

#[test]
fn random_ranges_are_counted_as_on_the_cpu() {
    let mut rng = Rng::with_seed(18);
    for (gpu, leaves, primitives) in
        [(tuned(), 5, 9), (tuned(), 9000, 30_011), (portable(), 9000, 30_011), (tuned(), 3, 0)]
    {
        let ranges: Vec<_> =
            (0..leaves).map(|_| (rng.u32(..primitives + 20), rng.u32(1..7))).collect();
        let mut times = vec![0; primitives as usize];
        ranges
            .iter()
            .flat_map(|it| it.0..primitives.min(it.0 + it.1))
            .for_each(|it| times[it as usize] += 1);
        let tally = |kind, offenders: Vec<u64>| {
            offenders.first().map(|&first| (kind, offenders.len() as u64, first))
        };
        let primitives_where =
            |is: fn(u32) -> bool| (0..).zip(&times).filter(|it| is(*it.1)).map(|it| it.0).collect();
        let outside = (leaves - 1..).zip(&ranges).filter(|(_, it)| it.0 + it.1 > primitives);
        let expected = [
            tally(MissingPrimitive, primitives_where(|times| times == 0)),
            tally(RepeatedPrimitive, primitives_where(|times| times > 1)),
            tally(PrimitiveOutOfRange, outside.map(|it| 32 * it.0).collect()),
        ];
        let report = inspect(gpu, Format::binary().primitives(primitives), &heap(&ranges));
        assert_eq!(faults(&report), Vec::from_iter(expected.into_iter().flatten()));
    }
}

#[test]
fn a_tree_whose_leaves_all_name_one_triangle_or_are_cut_off_is_not_sound() {
    let format = Format::binary().primitives(8);
    let same = heap(&[(0, 1); 8]);
    assert!(inspect(tuned(), Format::binary(), &same).is_sound());
    assert_eq!(
        faults(&inspect(tuned(), format, &same)),
        [(MissingPrimitive, 7, 1), (RepeatedPrimitive, 1, 0)]
    );
    assert_eq!(
        faults(&inspect(tuned(), format.spatial_splits(), &same)),
        [(MissingPrimitive, 7, 1)]
    );
    let whole = heap(&Vec::from_iter((0..8).map(|first| (first, 1))));
    assert!(inspect(tuned(), format, &whole).is_sound());
    assert_eq!(faults(&inspect(tuned(), format.root(32), &whole)), [(MissingPrimitive, 4, 4)]);
    let endless = heap(&[(3, u32::MAX), (u32::MAX, u32::MAX)]);
    assert_eq!(
        faults(&inspect(tuned(), format, &endless)),
        [(MissingPrimitive, 3, 0), (PrimitiveOutOfRange, 2, 32)]
    );
}

/// Returns the blocks of a root whose only child is `leaf`. The leaf starts at block 1.
fn blocks_of(leaf: Tree) -> Vec<[u32; 16]> {
    bytemuck::pod_collect_to_vec(&encode(&node([leaf]), Header::None))
}

fn qbvh6(blocks: &[[u32; 16]], primitives: u32) -> Vec<(FaultKind, u64, u64)> {
    faults(&inspect(tuned(), Format::qbvh6().root(0).primitives(primitives), blocks))
}

#[test]
fn quads_name_one_triangle_or_two() {
    let mut blocks = blocks_of(Tree::quads((0..100).map(|index| quad(index < 99)).collect()));
    assert_eq!(qbvh6(&blocks, 199), [(MissingPrimitive, 198, 1), (RepeatedPrimitive, 1, 0)]);
    for (block, index) in blocks[1..].iter_mut().zip(0..) {
        (block[2], block[3]) = (index, block[3] | 100);
    }
    assert_eq!(qbvh6(&blocks, 199), []);
    assert_eq!(qbvh6(&blocks, 197), [(PrimitiveOutOfRange, 2, 64 * 98)]);
    // Add a second slot that leads to the same list.
    let root: &mut [u8] = bytemuck::cast_slice_mut(&mut blocks[0]);
    root[22] &= !3;
    (0..6).for_each(|plane| root[29 + 6 * plane] = root[28 + 6 * plane]);
    assert_eq!(qbvh6(&blocks, 199), [(ReachedTwice, 2, 64), (RepeatedPrimitive, 199, 0)]);
}

#[test]
fn procedural_entries_and_instances_name_one_each() {
    for lengths in [vec![5], vec![3, 4], vec![9, 2, 45], vec![13, 13]] {
        let tree = node(lengths.iter().map(|&length| Tree::Procedural(UNIT, length)));
        let mut blocks: Vec<[u32; 16]> = bytemuck::pod_collect_to_vec(&encode(&tree, Header::None));
        let mut all = 0;
        for block in &mut blocks[1..] {
            for entry in 0..block[2] as usize & 15 {
                (block[3 + entry], all) = (all, all + 1);
            }
        }
        assert_eq!(all as usize, lengths.iter().sum::<usize>());
        assert_eq!(qbvh6(&blocks, all + 1), [(MissingPrimitive, 1, all.into())], "{lengths:?}");
    }
    let mut blocks = blocks_of(Tree::Instance(UNIT));
    blocks[2][3] = 1;
    assert_eq!(qbvh6(&blocks, 2), [(MissingPrimitive, 1, 0)]);
}
