//! Tests scans by head flags, by offsets, by key and along an axis.

use proptest::prelude::*;
use upsweep_scan::Slice;
use upsweep_testkit::{both_paths, portable, proptest_config, random_words};

use crate::lines::{Cut, Lines};
use crate::reference::{Options, sum, with_small_tiles};

fn any_options() -> impl Strategy<Value = Options<u32>> {
    let switches = prop::sample::select(vec![
        [false; 3],
        [true, true, false],
        [false, true, true],
        [true, false, true],
    ]);
    (switches, any::<Option<u32>>(), prop::option::of(0..9000u32)).prop_map(
        |([inclusive, reverse, in_place], initial, count)| Options {
            inclusive,
            reverse,
            in_place,
            initial,
            count,
            count_on_gpu: true,
            ..Default::default()
        },
    )
}

/// In half of the cases with offsets, the last offset leaves some elements out.
fn marked(lines: &Lines, by_key: bool, options: Options<u32>) -> Options<u32> {
    let mut offsets = lines.offsets();
    offsets.truncate(offsets.len().div_ceil(1 + lines.seed as usize % 2));
    Options { offsets: (!by_key).then_some(offsets), keys: by_key.then(|| lines.keys()), ..options }
}

proptest! {
    #![proptest_config(proptest_config!(24))]

    #[test]
    fn head_flags(seed: u64, len in 0..20_000usize, sparsity in 0..13u32, options in any_options()) {
        let head = |word: u32| if word.trailing_zeros() >= sparsity { word } else { 0 };
        let heads = random_words(!seed, len).into_iter().map(head).collect();
        let options = Options { heads: Some(heads), ..options };
        for gpu in both_paths().map(with_small_tiles) {
            sum(&gpu).check(&random_words(seed, len), &options);
        }
    }

    #[test]
    fn offsets_and_keys(
        seed: u64,
        len in 0..20_000usize,
        length_bits in 0..13u32,
        by_key: bool,
        options in any_options(),
    ) {
        let gpu = with_small_tiles(both_paths()[usize::from(by_key)]);
        let lines = Lines { seed, length_bits, ..Lines::new(Cut::Whole, len) };
        sum(&gpu).check(&random_words(seed, len), &marked(&lines, by_key, options));
    }

    #[test]
    fn axes(
        seed: u64,
        outer in 0..6usize,
        length in 0..1300usize,
        inner in prop::sample::select(vec![1, 1, 2, 7, 31, 32]),
        options in any_options(),
    ) {
        let options = Options { axis: Some([outer, length, inner]), ..options };
        for gpu in both_paths().map(with_small_tiles) {
            sum(&gpu).check(&random_words(seed, outer * length * inner), &options);
        }
    }
}

/// The lengths lie on both sides of the tiny matrices, and of those that fit one workgroup's chunk of 320 rows.
#[test]
fn many_small_matrices() {
    let gpu = portable();
    for (length, inner) in [(1, 4), (4, 3), (4, 4), (5, 4), (160, 4), (161, 4), (320, 4), (321, 4)]
    {
        let axis = [2000 / length, length, inner];
        let input = random_words(5, axis.iter().product());
        let count = Some(input.len() as u32 * 5 / 6 + 1);
        let forward = Options {
            axis: Some(axis),
            initial: Some(7),
            count,
            count_on_gpu: true,
            ..Default::default()
        };
        sum(gpu).check(&input, &forward);
        sum(gpu)
            .check(&input, &Options { inclusive: true, reverse: true, in_place: true, ..forward });
    }
}

#[test]
fn many_short_rows_and_a_few_long_ones() {
    let input = random_words(4, 3 << 18);
    let heads = Some(input.iter().map(|word| u32::from(word % 9000 == 0)).collect());
    for gpu in both_paths() {
        sum(gpu).check(&input, &Options { heads: heads.clone(), ..Default::default() });
        for axis in [
            [3 << 18, 1, 1],
            [3 << 13, 32, 1],
            [3, 1 << 18, 1],
            [1, 3 << 17, 2],
            [1 << 10, 1 << 8, 3],
            [1, 6, 1 << 17],
        ] {
            sum(gpu).check(&input, &Options { axis: Some(axis), ..Default::default() });
        }
    }
}

/// With tiles of 128 elements, row groups end inside nodes on three levels of the tree. Forced stalls make other
/// workgroups recompute those nodes.
#[test]
fn rows_wait_only_for_the_tiles_of_their_own_row_group() {
    let axes =
        [[900, 50, 1], [400, 65, 1], [40, 1023, 1], [40, 1024, 1], [30, 4100, 1], [3, 50_001, 1]];
    for (gpu, reverse) in both_paths().into_iter().flat_map(|gpu| [(gpu, false), (gpu, true)]) {
        let (gpu, fallbacks) = with_small_tiles(gpu).with_stalls(3);
        for axis in axes {
            let input = random_words(3, axis[0] * axis[1]);
            for count in [None, Some(input.len() as u32 * 5 / 6 + 1)] {
                let options = Options {
                    axis: Some(axis),
                    reverse,
                    in_place: reverse,
                    initial: Some(7),
                    count,
                    count_on_gpu: true,
                    ..Default::default()
                };
                sum(&gpu).check(&input, &options);
            }
        }
        assert!(gpu.read::<u32>(&fallbacks)[0] > 0, "{gpu}");
    }
}

#[test]
fn two_rows_that_fill_a_binding_need_no_slack() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 4096);
    let data = gpu.buffer(&[1u32; 1024]);
    gpu.run(&sum(&gpu).scanner.inclusive(Slice::new(&data, 1024)).axis(1, 2, 512).plan().unwrap());
    assert_eq!(gpu.read::<u32>(&data), [[1; 512], [2; 512]].concat());
}

#[test]
fn keys_and_offsets_reach_across_bindings() {
    let gpu = with_small_tiles(
        &portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 8192),
    );
    for (seed, length_bits) in [(1, 1), (2, 1), (3, 9)] {
        let lines =
            Lines { seed, length_bits, ..Lines::new(Cut::Whole, 1500 << (length_bits / 3)) };
        for (by_key, reverse) in [(true, false), (true, true), (false, true)] {
            let options = marked(&lines, by_key, Options { reverse, ..Default::default() });
            sum(&gpu).check(&random_words(seed, lines.len), &options);
        }
    }
}
