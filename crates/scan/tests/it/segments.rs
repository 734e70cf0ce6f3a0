//! Scans by head flags and along an axis.

use proptest::prelude::*;
use upsweep_scan::Slice;
use upsweep_testkit::{both_paths, portable, proptest_config, random_words};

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

proptest! {
    #![proptest_config(proptest_config!(24))]

    #[test]
    fn head_flags(seed: u64, len in 0..20_000usize, sparsity in 0..13u32, options in any_options()) {
        let heads = random_words(!seed, len).iter().map(|&word| if word.trailing_zeros() >= sparsity { word } else { 0 }).collect();
        let options = Options { heads: Some(heads), ..options };
        for gpu in both_paths().map(with_small_tiles) {
            sum(&gpu).check(&random_words(seed, len), &options);
        }
    }

    #[test]
    fn axes(seed: u64, outer in 0..6usize, length in 0..1300usize, inner in prop::sample::select(vec![1, 1, 2, 7, 31, 32]), options in any_options()) {
        let options = Options { axis: Some([outer, length, inner]), ..options };
        for gpu in both_paths().map(with_small_tiles) {
            sum(&gpu).check(&random_words(seed, outer * length * inner), &options);
        }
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

#[test]
fn two_rows_that_fill_a_binding_need_no_slack() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 4096);
    let data = gpu.buffer(&[1u32; 1024]);
    gpu.run(&sum(&gpu).scanner.inclusive(Slice::new(&data, 1024)).axis(1, 2, 512).plan().unwrap());
    assert_eq!(gpu.read::<u32>(&data), [[1; 512], [2; 512]].concat());
}
