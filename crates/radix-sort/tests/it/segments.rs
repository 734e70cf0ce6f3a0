//! Rows, and segments given by offsets or by ranges.

use proptest::prelude::*;
use upsweep_kernels::internal::Shape;
use upsweep_radix_sort::internal::SortTuning;
use upsweep_radix_sort::{Slice, Sorter};
use upsweep_testkit::{Gpu, Rng, both_paths, portable, prefixes, proptest_config, run_on_garbage};

use crate::options::{any_mask, any_options};
use crate::reference::{Mode, Options, check, keys, with_small_tiles};

fn offsets(first: u32, lengths: &[u32]) -> Vec<u32> {
    prefixes(lengths, first, |end, length| end + length)
}

proptest! {
    #![proptest_config(proptest_config!(32))]

    #[test]
    fn rows(seed: u64, rows in 0..9usize, length in prop_oneof![1..40usize, 120..600usize], mask in any_mask(), options in any_options(32, &[Mode::Keys, Mode::Pairs, Mode::Argsort])) {
        for gpu in both_paths().map(with_small_tiles) {
            check::<i32, 1>(&gpu, &keys(seed, rows * length, mask), &Options { rows: Some(length), ..options.clone() });
        }
    }

    #[test]
    fn segments(
        seed: u64, first in 0..99u32, len in 0..4000usize, mask in any_mask(),
        lengths in prop::collection::vec(prop_oneof![0..3u32, 0..70u32, 60..700u32], 0..30),
        options in any_options(32, &[Mode::Keys, Mode::Pairs, Mode::Argsort]),
    ) {
        let options = Options { offsets: Some(offsets(first, &lengths)), ..options };
        for gpu in both_paths().map(with_small_tiles) {
            check::<u32, 1>(&gpu, &keys(seed, len, mask), &options);
        }
    }

    #[test]
    fn ranges_with_gaps_in_any_order(
        seed: u64, len in 0..4000usize, mask in any_mask(), ends_apart: bool,
        lengths in prop::collection::vec(prop_oneof![0..3u32, 0..70u32, 60..700u32], 0..40),
        options in any_options(32, &[Mode::Keys, Mode::Pairs, Mode::Argsort]),
    ) {
        let mut rng = Rng::with_seed(seed);
        // A range that ends before it starts leaves a gap.
        let mut ranges: Vec<_> = offsets(0, &lengths)
            .windows(2)
            .map(|it| if rng.u32(..4) == 0 { [it[1], it[0]] } else { [it[0], it[1]] })
            .collect();
        rng.shuffle(&mut ranges);
        let options = Options { ranges: Some(ranges), ends_apart, ..options };
        for gpu in both_paths().map(with_small_tiles) {
            check::<u32, 1>(&gpu, &keys(seed, len, mask), &options);
        }
    }
}

proptest! {
    #![proptest_config(proptest_config!(24))]

    /// Past one tile these values are gathered after an argsort, which must leave the gaps between segments alone.
    #[test]
    fn wide_values(
        seed: u64, layout in 0..3, rows in 0..9usize, length in prop_oneof![1..40usize, 120..400usize], mask in any_mask(),
        options in any_options(32, &[Mode::Pairs, Mode::Records]),
    ) {
        let options = match layout {
            0 => options,
            1 => Options { rows: Some(length), ..options },
            _ => Options { ranges: Some(vec![[400, 900], [3, 4], [7, 30], [31, 131]]), ..options },
        };
        for gpu in both_paths().map(with_small_tiles) {
            check::<u32, 5>(&gpu, &keys(seed, rows * length, mask), &options);
        }
    }
}

#[test]
fn rows_on_both_sides_of_every_tile() {
    for gpu in both_paths() {
        let SortTuning { local_narrow, few_rows, sort_local, .. } = gpu.profile().tuning();
        let doublings = |first: Shape| (0..4).map(move |times| first.tile() << times);
        let usual = doublings(local_narrow).chain([2, 4, local_narrow.items, sort_local.tile()]);
        let lengths = usual.map(|it| (0, it)).chain(doublings(few_rows).map(|it| (u32::MAX, it)));
        for (few_up_to, last) in lengths.filter(|it| it.1 <= sort_local.tile()) {
            let gpu = gpu.with_tuning(|it: &mut SortTuning| it.few_rows_up_to = few_up_to);
            for length in [last as usize, last as usize + 1] {
                let options = Options { rows: Some(length), ..Default::default() };
                check::<u32, 1>(&gpu, &keys(7, length * (3 + 999 / length), 0x30f), &options);
            }
        }
    }
}

/// A workgroup takes many segments, in several batches, only if there are enough for every workgroup.
#[test]
fn many_segments_on_both_sides_of_every_team() {
    let mut rng = Rng::with_seed(8);
    for gpu in both_paths() {
        let SortTuning { tiny_segments, short_segments, .. } = gpu.profile().tuning();
        let mut lengths: Vec<_> = (0..140_000).map(|_| rng.u32(..64) >> rng.u32(..6)).collect();
        for last in [16 * tiny_segments.items, short_segments.tile()] {
            lengths.extend([last, last + 1].repeat(1 + 50_000 / last as usize));
        }
        rng.shuffle(&mut lengths[100_000..]);
        let offsets = offsets(1, &lengths);
        let input = keys::<u32>(8, offsets[lengths.len()] as usize, 0x8000_030f);
        for mode in [Mode::Keys, Mode::Pairs] {
            let options = Options { mode, offsets: Some(offsets.clone()), ..Default::default() };
            check::<u32, 1>(gpu, &input, &options);
        }
    }
}

#[test]
fn many_segments_around_every_power_of_two() {
    let mut lengths = vec![];
    for class in 0..=13 {
        for length in [1 << class, (1 << class) + 1] {
            lengths.extend(vec![length; (5000 >> class) + 2]);
        }
    }
    Rng::with_seed(4).shuffle(&mut lengths);
    let offsets = offsets(1, &lengths);
    let len = offsets[lengths.len()] as usize;
    for gpu in both_paths() {
        let options = Options { offsets: Some(offsets.clone()), ..Default::default() };
        check::<u32, 1>(gpu, &keys(4, len, 0xf0f), &options);
        let options = Options { mode: Mode::Argsort, indirect: true, ..options };
        check::<f64, 1>(gpu, &keys(5, len, 0xf0f << 50), &options);
    }
}

#[test]
fn equally_long_segments_with_even_and_odd_items() {
    for gpu in both_paths() {
        let odd_tile =
            with_small_tiles(gpu).with_tuning(|it: &mut SortTuning| it.sort_local.items = 3);
        for (gpu, length) in [with_small_tiles(gpu), odd_tile]
            .iter()
            .flat_map(|gpu| [2, 3, 33, 65, 129, 192].map(|length| (gpu, length)))
        {
            let options =
                Options { offsets: Some(offsets(0, &[length; 200])), ..Default::default() };
            check::<u32, 1>(gpu, &keys(6, 200 * length as usize, !0), &options);
        }
    }
}

#[test]
fn segments_from_nothing_to_millions_in_one_call() {
    let mut rng = Rng::with_seed(1);
    let mut lengths: Vec<_> =
        (0..600).map(|_| rng.u32(..6000) >> rng.u32(..16).pow(2).min(31)).collect();
    lengths.extend([0, 2_000_003, 0, 1, 4095, 4096, 4097]);
    let offsets = offsets(0, &lengths);
    let input = keys::<u32>(1, offsets[lengths.len()] as usize, 0xffff);
    for gpu in both_paths() {
        check::<_, 1>(
            gpu,
            &input,
            &Options { offsets: Some(offsets.clone()), ..Default::default() },
        );
    }
}

#[test]
fn rows_in_full_tiles() {
    let input = keys::<u32>(2, 3 << 16, !0);
    for gpu in both_paths() {
        for length in [3, 32, 1024, 4096, 3 << 11, 1 << 16] {
            check::<_, 1>(gpu, &input, &Options { rows: Some(length), ..Default::default() });
        }
    }
}

#[test]
fn segments_that_overlap_write_nothing_outside_the_operands() {
    let mut rng = Rng::with_seed(3);
    let grids = |gpu: Gpu| {
        [0, 4096].map(|from| gpu.with_tuning(|it: &mut SortTuning| it.indirect_from = from))
    };
    for gpu in both_paths().map(with_small_tiles).into_iter().flat_map(grids) {
        let sorter = Sorter::<u32>::new(&gpu.context).unwrap();
        for bound in [100, 2100, u32::MAX] {
            let garbage: Vec<_> =
                (0..300).map(|_| rng.u32(..bound) >> (rng.u32(..2) * (bound >> 27))).collect();
            let (offsets, [a, b]) = (
                gpu.guarded(&garbage),
                [4, 5].map(|seed| gpu.guarded(&keys::<u32>(seed, 2000, !0))),
            );
            let sort = sorter.pairs(a.slice(), b.slice()).segments(offsets.slice());
            run_on_garbage!(gpu, sort).unwrap();
            assert!(a.try_read().is_some() && b.try_read().is_some());
            assert_eq!(offsets.read(), garbage);
        }
    }
}

#[test]
fn wide_keys_that_fill_a_binding_take_any_number_of_segments() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 1 << 22);
    let (keys, offsets) = (gpu.buffer(&vec![0u64; 1 << 19]), gpu.buffer(&vec![0u32; 1 << 19]));
    let sorter = Sorter::<u64>::new(&gpu.context).unwrap();
    let sort = sorter.keys(Slice::new(&keys, 1 << 19)).segments(Slice::new(&offsets, 1 << 19));
    assert!(sort.scratch_size().unwrap() < 10 << 20);
}
