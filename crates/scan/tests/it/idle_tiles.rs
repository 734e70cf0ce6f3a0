//! Tests the indirect dispatches that leave out the tiles past a count on the GPU.

use proptest::prelude::*;
use upsweep_scan::internal::ScanTuning;
use upsweep_testkit::{Gpu, assert_same, portable, prefixes, proptest_config, random_words};

use crate::compaction::check;
use crate::reference::{Options, UNTOUCHED, sum, with_small_tiles};

/// Returns the device with small tiles, and with indirect dispatches for any two or more of them.
fn indirect(gpu: &Gpu) -> Gpu {
    with_small_tiles(gpu).with_tuning(|tuning: &mut ScanTuning| tuning.indirect_from = 2)
}

/// Returns the device with tiles of too few threads for a single pass.
fn in_two_passes(gpu: &Gpu) -> Gpu {
    gpu.with_tuning(|tuning: &mut ScanTuning| {
        (tuning.scan.threads, tuning.segmented.threads, tuning.flag_tile.threads) = (64, 64, 64);
    })
}

proptest! {
    #![proptest_config(proptest_config!(24))]

    #[test]
    fn any_count_in_one_pass_or_two(
        seed: u64,
        rows in 1..12usize,
        length in prop_oneof![1..200usize, 1000..2000usize],
        count in prop_oneof![0..2u32, 0..300u32, 0..20_000u32],
        reverse: bool,
        has_rows: bool,
    ) {
        let input = random_words(seed, rows * length);
        let options = Options {
            axis: has_rows.then_some([rows, length, 1]),
            reverse,
            in_place: reverse,
            initial: Some(7),
            count: Some(count),
            count_on_gpu: true,
            ..Default::default()
        };
        let gpu = indirect(portable());
        for gpu in [&gpu, &in_two_passes(&gpu)] {
            sum(gpu).check(&input, &options);
            sum(gpu).check_reduce(&input, None, count);
            check::<1>(gpu, seed, input.len(), count as usize, input.len(), 1);
        }
    }
}

#[test]
fn one_plan_follows_a_count_that_shrinks_and_grows() {
    let (gpu, len) = (indirect(portable()), 20_000);
    let [input, output, count] = [len, len, 1].map(|len| gpu.guarded(&vec![0u32; len]));
    let scanner = sum(&gpu).scanner;
    let scan = scanner.inclusive(input.slice()).output(output.slice()).count(count.count());
    let plan = scan.plan().unwrap();
    for (seed, live) in (0..).zip([len, 0, 129, len - 1, 4096, len]) {
        let words = random_words(seed, len);
        input.write(&words);
        output.write(&vec![UNTOUCHED; len]);
        count.write(&[live as u32]);
        gpu.run(&plan);
        let mut expected = prefixes(&words[..live], 0, u32::wrapping_add).split_off(1);
        expected.resize(len, UNTOUCHED);
        assert_same(&output.read(), &expected, live);
    }
}
