//! Keys that are in order already take no pass, so one key out of order must always be noticed.

use upsweep_testkit::both_paths;

use crate::reference::{Mode, Options, check, with_small_tiles};

const LEN: usize = 5000;

fn ascending() -> Vec<u32> {
    (0..LEN as u32).map(|index| index * 0x8_1234).collect()
}

#[test]
fn sorted_keys_reach_every_output() {
    for gpu in both_paths().map(with_small_tiles) {
        for mode in [Mode::Keys, Mode::Pairs, Mode::Argsort] {
            for (key_output, value_output) in
                [(false, false), (false, true), (true, false), (true, true)]
            {
                let options = Options { mode, key_output, value_output, ..Default::default() };
                check::<u32, 1>(&gpu, &ascending(), &options);
            }
        }
    }
}

#[test]
fn one_descent_is_noticed_at_the_edge_of_a_thread_a_tile_and_a_workgroup() {
    for gpu in both_paths().map(with_small_tiles) {
        for at in [1, 32, 256, 511, 512, 1024, 2048, 4096, LEN - 1] {
            let mut keys = ascending();
            keys.swap(at - 1, at);
            check::<u32, 1>(&gpu, &keys, &Options::default());
            check::<u32, 1>(&gpu, &keys, &Options { rows: Some(LEN / 2), ..Default::default() });
        }
    }
}

#[test]
fn one_other_key_among_equal_ones_is_noticed() {
    for gpu in both_paths().map(with_small_tiles) {
        // One workgroup of the histogram starts at 1024. The one before it has only equal keys, and so checks no order.
        for (at, other) in [(0, 8), (1, 6), (1, 8), (511, 8), (512, 6), (1024, 6), (LEN - 1, 6)] {
            let mut keys = vec![7; LEN];
            keys[at] = other;
            check::<u32, 1>(&gpu, &keys, &Options::default());
        }
    }
}

#[test]
fn the_order_is_the_one_asked_for() {
    let words = ascending();
    let negative: Vec<f32> = words.iter().map(|word| f32::from_bits(word | (1 << 31))).collect();
    let low_words_fall: Vec<u64> =
        (0..LEN as u64).map(|index| ((index / 2) << 32) | (LEN as u64 - index)).collect();
    for gpu in both_paths().map(with_small_tiles) {
        check::<u32, 1>(&gpu, &words, &Options { descending: true, ..Default::default() });
        check::<u32, 1>(&gpu, &words, &Options { bits: Some(0..24), ..Default::default() });
        check::<i32, 1>(&gpu, bytemuck::cast_slice(&words), &Options::default());
        check::<f32, 1>(&gpu, &negative[..LEN / 2], &Options::default());
        check::<u64, 1>(&gpu, &low_words_fall, &Options::default());
    }
}
