//! Tests scans at lengths on both sides of every boundary: tiles, levels of the tree, and device limits.

use proptest::prelude::*;
use upsweep_kernels::internal::dispatch_count;
use upsweep_scan::internal::ScanTuning;
use upsweep_scan::{Op, Scanner, Slice};
use upsweep_testkit::{Gpu, around, both_paths, portable, proptest_config, random_words};

use crate::reference::{Options, sum, tile, with_small_tiles};

fn check_lengths(gpu: &Gpu, lengths: &[usize]) {
    let subject = sum(gpu);
    for &len in lengths {
        // The words are random, so that sums pass 2^30 and wrap.
        let input = random_words(len as u64, len);
        for in_place in [false, true] {
            subject.check(&input, &Options { in_place, ..Default::default() });
        }
        subject.check_reduce(&input, None, u32::MAX);
    }
}

#[test]
fn around_whole_tiles() {
    for gpu in both_paths() {
        check_lengths(gpu, &around(&[tile(gpu), 2 * tile(gpu), 32 * tile(gpu), 33 * tile(gpu)]));
    }
}

#[test]
fn around_the_lengths_that_take_tiles_of_one_round() {
    let gpu = portable().with_tuning(|tuning: &mut ScanTuning| tuning.scan_rounds_from = 20_000);
    let round = gpu.profile().tuning::<ScanTuning>().scan.tile() as usize;
    check_lengths(&gpu, &around(&[round, tile(&gpu), 20_000]));
    // With so few workgroups a scan takes two passes, which must agree on the shorter tiles.
    let two_passes =
        portable().with_limits(|limits| limits.max_compute_workgroups_per_dimension = 2);
    let two_passes =
        two_passes.with_tuning(|tuning: &mut ScanTuning| tuning.scan_rounds_from = 20_000);
    check_lengths(&two_passes, &[19_999, 20_000]);
}

#[test]
fn around_every_level_of_the_tree_and_of_the_partials() {
    for gpu in both_paths() {
        check_lengths(&with_small_tiles(gpu), &around(&[128, 128 << 5, 128 << 7, 128 << 10]));
    }
    check_lengths(&with_small_tiles(portable()), &[(128 << 14) + 1, (128 << 15) + 129]);
}

#[test]
fn a_workgroup_limit_of_two_slices_every_dispatch() {
    for gpu in both_paths() {
        let gpu = gpu.with_limits(|limits| limits.max_compute_workgroups_per_dimension = 2);
        check_lengths(&gpu, &[2 * tile(&gpu), 5 * tile(&gpu) + 3]);
        check_lengths(&with_small_tiles(&gpu), &[3000, 40_000]);
    }
}

#[test]
fn inputs_past_a_small_binding_limit() {
    for gpu in both_paths() {
        let gpu = with_small_tiles(
            &gpu.with_limits(|limits| limits.max_storage_buffer_binding_size = 4096),
        );
        check_lengths(&gpu, &[1020, 1024, 5000, 150_000]);
        let (subject, input) = (sum(&gpu), random_words(1, 6000));
        let heads = Some(
            input
                .iter()
                .enumerate()
                .map(|(i, word)| u32::from(i % 896 == 0 || word % 700 == 0))
                .collect(),
        );
        let options =
            Options { reverse: true, count: Some(5300), count_on_gpu: true, ..Default::default() };
        subject.check(&input, &options);
        subject.check(&input, &Options { heads, ..options.clone() });
        for axis in [[4, 1500, 1], [2, 1000, 3], [1, 20, 300]] {
            subject.check(&input, &Options { axis: Some(axis), ..options.clone() });
        }
    }
}

#[test]
fn two_to_the_26_under_default_limits() {
    let (gpu, len) = (portable(), 1u32 << 26);
    let data = gpu.buffer(&(0..len).collect::<Vec<_>>());
    let totals = gpu.buffer(&[0u32; 2]);
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap();
    gpu.run(&scanner.reduce(Slice::new(&data, len), Slice::new(&totals, 1)).plan().unwrap());
    gpu.run(
        &scanner.exclusive(Slice::new(&data, len)).total(Slice::at(&totals, 4, 1)).plan().unwrap(),
    );
    let below = |n: u64| (n * n.saturating_sub(1) / 2) as u32;
    assert!(gpu.read::<u32>(&data).iter().zip(0..).all(|(&sum, index)| sum == below(index)));
    assert_eq!(gpu.read::<u32>(&totals), [below(len.into()); 2]);
}

#[test]
fn one_workgroup_takes_one_dispatch() {
    for gpu in both_paths() {
        let (data, total) = (gpu.guarded(&vec![1u32; tile(gpu)]), gpu.guarded(&[0u32]));
        let plan = sum(gpu).scanner.exclusive(data.slice()).total(total.slice()).plan().unwrap();
        assert_eq!(dispatch_count(&plan), 1);
    }
}

proptest! {
    #![proptest_config(proptest_config!(40))]

    #[test]
    fn options_in_combination(
        seed: u64, len in 0..6000usize, inclusive: bool, reverse: bool, in_place: bool,
        initial: Option<u32>, count in prop::option::of(0..7000u32), count_on_gpu: bool,
    ) {
        let options = Options { inclusive, reverse, in_place, initial, count, count_on_gpu, ..Default::default() };
        for gpu in both_paths().map(with_small_tiles) {
            sum(&gpu).check(&random_words(seed, len), &options);
            sum(&gpu).check_reduce(&random_words(seed, len), initial, count.unwrap_or(u32::MAX));
        }
    }
}
