//! Damaged and random bytes give the same report as the CPU walk.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use upsweep_bvh_reference::obvhs::BvhBuildParams;
use upsweep_bvh_stats::BinaryNode;
use upsweep_testkit::{proptest_config, random_words};

use crate::binary::{built_by_obvhs, checked_binary};
use crate::support::*;

/// Draws changes to a tree. Each has the index of a word, a mask of the bits to keep, and the bits to flip
/// afterwards.
fn damage() -> impl Strategy<Value = Vec<(Index, (u32, u32))>> {
    let floats = [0.0, -0.0, 1e-42, f32::MAX, f32::INFINITY, f32::NAN].map(f32::to_bits);
    let change = prop_oneof![
        (0..32).prop_map(|bit| (u32::MAX, 1u32 << bit)),
        (0..4, any::<u8>()).prop_map(|(byte, value)| (u32::MAX, u32::from(value) << (8 * byte))),
        (-40..40).prop_map(|small: i32| (0, small as u32)),
        select(floats.to_vec()).prop_map(|bits| (0, bits)),
    ];
    vec((any::<Index>(), change), 1..120)
}

fn damaged(bytes: &[u8], damage: &[(Index, (u32, u32))]) -> Vec<u32> {
    let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
    for (index, (keep, flip)) in damage {
        let word = index.get_mut(&mut words);
        *word = (*word & keep) ^ flip;
    }
    words
}

proptest! {
    #![proptest_config(proptest_config!(150))]

    #[test]
    fn a_damaged_qbvh6_tree(seed: u64, leaves in 1..200usize, damage in damage()) {
        checked(bytemuck::cast_slice(&damaged(&random_tree(seed, leaves), &damage)));
    }

    #[test]
    fn a_damaged_binary_tree(seed: u32, damage in damage()) {
        let (nodes, _) = built_by_obvhs(8, seed, BvhBuildParams::fastest_build());
        let words = damaged(bytemuck::cast_slice(&nodes), &damage);
        checked_binary(bytemuck::cast_slice::<u32, BinaryNode>(&words));
    }

    #[test]
    fn random_blocks_that_point_at_one_another(seed: u64, blocks in 3..100usize) {
        let mut words = random_words(seed, 16 * blocks);
        // Purely random blocks would all point outside the buffer. Give them short distances and mostly valid
        // types.
        for block in words.chunks_mut(16) {
            let last = block[3] & 1 << 22;
            let mixed = block[4] & 0x300 != 0;
            block[3] = if last != 0 && block[4] & 0xc00 == 0 { last } else { (block[3] % 30).wrapping_sub(10) };
            block[4] = (block[4] & !0xff) | if mixed { 0 } else { block[4] % 5 };
            block[6] &= 0x0303_1313;
        }
        words[0] = 1;
        checked(bytemuck::cast_slice(&words));
    }
}

#[test]
fn a_tree_cut_off_anywhere_is_faulty() {
    let bytes = random_tree(8, 20);
    for len in (0..bytes.len()).step_by(64) {
        assert!(!checked(&bytes[..len]).is_sound(), "{len} bytes");
    }
}
