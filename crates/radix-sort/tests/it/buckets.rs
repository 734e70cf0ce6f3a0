//! The routes by buckets: whichever is taken, and however badly it suits the keys.

use proptest::prelude::*;
use upsweep_radix_sort::internal::SortTuning;
use upsweep_radix_sort::{Key, Sorter};
use upsweep_testkit::{Gpu, around, assert_same, both_paths, proptest_config};

use crate::options::any_options;
use crate::reference::{Mode, Options, check, keys, with_small_tiles};

/// The words of a window's tile.
const WINDOW: usize = 512;
const SAMPLE_SEED: u32 = 1;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Route {
    Sampled,
    TopBits,
    Curve,
    TopDigit,
    /// By a sample that is taken while the digits are counted. It is only for integers.
    LateSample,
}

pub(crate) const ROUTES: [Route; 4] =
    [Route::Sampled, Route::TopBits, Route::Curve, Route::TopDigit];

/// With small tiles. Top bits and the curve are taken whatever the keys.
pub(crate) fn on_route(gpu: &Gpu, route: Route) -> Gpu {
    with_small_tiles(gpu).with_tuning(|tuning: &mut SortTuning| {
        let (sampled_from, forced_route) = match route {
            Route::Sampled => (0, 0),
            Route::TopBits => (0, 1),
            Route::Curve => (0, 2),
            Route::TopDigit | Route::LateSample => (u32::MAX, 0),
        };
        tuning.top_bits_from = if matches!(route, Route::LateSample) { 0 } else { u32::MAX };
        (tuning.sampled_from, tuning.wide_sampled_from) = (sampled_from, sampled_from);
        (tuning.top_bits_workgroups, tuning.sample_seed) = (3, SAMPLE_SEED);
        tuning.long_window.threads = 128;
        (tuning.forced_route, tuning.top_digit_from) = (forced_route, 0);
        (tuning.window.threads, tuning.window.items) = (128, WINDOW as u32 / 128);
        (tuning.window_narrow, tuning.window_doublings) = (tuning.window, 0);
        (tuning.sampled_keys, tuning.sampled_pairs) = (tuning.sort, tuning.sort);
        (tuning.sample.threads, tuning.sample.items) = (256, 2);
    })
}

fn every_route() -> impl Iterator<Item = Gpu> {
    both_paths().into_iter().flat_map(|gpu| ROUTES.map(|route| on_route(gpu, route)))
}

/// Random keys, of which every third is replaced by one that varies only in the bits of `mask`.
fn with_a_lump(len: usize, mask: u64) -> Vec<f32> {
    let (spread, lump) = (keys(1, len, !0), keys(2, len, mask));
    (0..len).map(|index| if index % 3 == 0 { lump[index] } else { spread[index] }).collect()
}

/// Random in their top four bits. Below those most are zero, and the rest have one bit, so that a bin
/// needs every split.
fn nested<K: Key>(len: usize) -> Vec<K> {
    let bits = 8 * size_of::<K>();
    let key = |(index, random): (usize, u64)| {
        let low = if index % 2 == 0 { 0 } else { 1 << (random as usize % (bits - 8)) };
        ((random >> 60 << (bits - 4)) | low).to_le_bytes().into_iter().take(bits / 8)
    };
    let bytes: Vec<u8> = keys::<u64>(10, len, !0).into_iter().enumerate().flat_map(key).collect();
    bytemuck::pod_collect_to_vec(&bytes)
}

proptest! {
    #![proptest_config(proptest_config!(8))]

    #[test]
    fn narrow_keys_with_any_options(
        len in 129..6000usize,
        mask in prop_oneof![Just(!0), any::<u64>(), Just(0xff_ffff), Just(0x8100_0003)],
        options in any_options(32, &[Mode::Keys, Mode::Pairs, Mode::Argsort]),
    ) {
        for gpu in every_route() {
            check::<f32, 1>(&gpu, &keys(len as u64, len, mask), &options);
        }
        for gpu in both_paths().map(|gpu| on_route(gpu, Route::LateSample)) {
            check::<i32, 1>(&gpu, &keys(len as u64, len, mask), &Options { bits: None, ..options.clone() });
        }
    }

    /// Their bits also make odd numbers of sweeps, which leave the buckets in the other array.
    #[test]
    fn wide_keys_with_any_options(
        len in 129..4000usize,
        mask in prop_oneof![Just(!0), any::<u64>(), Just(0x3_ffff_ffff)],
        options in any_options(64, &[Mode::Pairs]),
    ) {
        for gpu in every_route() {
            check::<i64, 3>(&gpu, &keys(len as u64, len, mask), &options);
        }
    }
}

#[test]
fn around_the_stride_of_the_windows() {
    for gpu in every_route() {
        for len in around(&[WINDOW * 3 / 4, WINDOW * 7 / 8, WINDOW, 3 * WINDOW * 7 / 8]) {
            check::<f32, 1>(&gpu, &keys(1, len, !0), &Options::default());
        }
    }
}

#[test]
fn buckets_that_outgrow_a_tile_or_crowd_a_bin() {
    for gpu in every_route() {
        // A lump of a long bin, of several, of a tile, and of many.
        for len in [3 * 44, 3 * 127, 3 * 128, 3 * WINDOW - 60, 3 * WINDOW + 1, 12 * WINDOW] {
            for mask in [0, 0x3, 0xfff0] {
                for mode in [Mode::Pairs, Mode::Keys] {
                    let options = Options { mode, ..Default::default() };
                    check::<f32, 1>(&gpu, &with_a_lump(len, mask), &options);
                }
            }
        }
    }
}

#[test]
fn clusters_within_clusters_are_split_to_the_last_bit() {
    for gpu in both_paths().map(|gpu| on_route(gpu, Route::TopDigit)) {
        for (mode, descending) in [(Mode::Pairs, false), (Mode::Keys, true)] {
            check::<f32, 1>(
                &gpu,
                &nested(4096),
                &Options { mode, descending, ..Default::default() },
            );
        }
        check::<i64, 3>(&gpu, &nested(2800), &Options::default());
    }
}

/// Each run has to leave the state clear for the next.
#[test]
fn one_plan_takes_one_route_after_another() {
    let (even, lump) =
        (keys::<i32>(5, 4096, !0), bytemuck::pod_collect_to_vec(&with_a_lump(4096, 0)));
    let (sorted, narrow): (Vec<i32>, _) = ((0..4096).collect(), keys(6, 4096, 0xffff));
    let runs =
        [(&even, 4096), (&lump, 4096), (&even, 0), (&sorted, 4096), (&narrow, 300), (&even, 4000)];
    for gpu in both_paths() {
        for (route, indirect_from) in [
            (Route::Sampled, 0),
            (Route::TopDigit, 0),
            (Route::LateSample, 0),
            (Route::LateSample, 99),
        ] {
            let gpu = on_route(gpu, route)
                .with_tuning(|it: &mut SortTuning| it.indirect_from = indirect_from);
            let (array, count) = (gpu.guarded(&even), gpu.guarded(&[0u32]));
            let sorter = Sorter::<i32>::new(&gpu.context).unwrap();
            let plan = sorter.keys(array.slice()).count(count.count()).plan().unwrap();
            for (run, (keys, live)) in runs.into_iter().enumerate() {
                array.write(keys);
                count.write(&[live]);
                gpu.run(&plan);
                let mut expected = keys.clone();
                expected[..live as usize].sort_unstable();
                assert_same(&array.read(), &expected, format!("{gpu}, {route:?}, run {run}"));
            }
        }
    }
}

/// A falling run needs every round of swaps, and the first and last keys are those of the margins.
#[test]
fn bare_keys_settle_in_bins_of_any_length() {
    let ends = [f32::from_bits(u32::MAX), f32::from_bits(u32::MAX / 2)];
    for (gpu, items) in both_paths().into_iter().zip([4, 5]) {
        let gpu = on_route(gpu, Route::TopBits).with_tuning(|it: &mut SortTuning| {
            (it.window.items, it.window_narrow.items) = (items, items);
        });
        for (run, descending) in
            [2, 5, 6, 7, 12, 13, 31, 32, 100].into_iter().zip([false, true].into_iter().cycle())
        {
            let falling = |start: u32| {
                (0..run).rev().map(move |step| f32::from_bits(start / 128 * 128 + step))
            };
            let runs = keys::<u32>(8, 2000 / run as usize, !0).into_iter().flat_map(falling);
            let options = Options { mode: Mode::Keys, descending, ..Default::default() };
            check::<f32, 1>(&gpu, &runs.chain(ends).chain(ends).collect::<Vec<_>>(), &options);
        }
    }
}

#[test]
fn a_late_sample_reaches_an_output_whatever_it_is_told_and_however_few_are_live() {
    let mut sorted = keys::<u32>(9, 3000, !0);
    sorted.sort_unstable();
    for gpu in both_paths().map(|gpu| on_route(gpu, Route::LateSample)) {
        let forced = gpu.with_tuning(|it: &mut SortTuning| it.forced_route = 1);
        for (count, indirect) in [(0, true), (1, false), (2999, true)] {
            let (count, count_on_gpu, key_output) = (Some(count), true, true);
            let options =
                Options { count, count_on_gpu, key_output, indirect, ..Default::default() };
            for keys in [&sorted, &keys(9, 3000, !0), &keys(9, 3000, 0xff)] {
                check::<u32, 1>(&forced, keys, &options);
            }
        }
    }
}

#[test]
fn long_windows_reach_an_output_from_either_array() {
    let lumps: Vec<i64> =
        keys(3, 3000, 0xff_0000_0001).into_iter().chain(keys(4, 9, 0xff_ffff_ffff)).collect();
    for gpu in every_route() {
        for bits in [0..40, 0..48] {
            let (key_output, value_output) = (true, true);
            let options =
                Options { bits: Some(bits), key_output, value_output, ..Default::default() };
            check::<i64, 3>(&gpu, &lumps, &options);
            check::<i64, 3>(&gpu, &[-5; 3000], &options);
        }
    }
}

#[test]
fn bare_keys_in_partial_tiles_and_with_a_count() {
    for gpu in both_paths().map(with_small_tiles) {
        for (count, key_output) in [(None, false), (Some(257), true), (Some(0), false)] {
            let options = Options {
                mode: Mode::Keys,
                count,
                count_on_gpu: true,
                key_output,
                ..Default::default()
            };
            for mask in [!0, 0xff00, 0] {
                check::<f32, 1>(&gpu, &keys(7, 1001, mask), &options);
            }
        }
    }
}

#[test]
fn a_descent_that_the_sample_misses_is_still_sorted() {
    let ascending: Vec<f32> = (0..6000).map(|index| 1.003f32.powi(index)).collect();
    for gpu in both_paths().map(|gpu| on_route(gpu, Route::Sampled)) {
        for (mode, key_output) in [(Mode::Keys, false), (Mode::Keys, true), (Mode::Pairs, false)] {
            let options = Options { mode, key_output, ..Default::default() };
            check::<f32, 1>(&gpu, &ascending, &options);
            for descent in [0, 3000, 5998] {
                let mut keys = ascending.clone();
                keys.swap(descent, descent + 1);
                check::<f32, 1>(&gpu, &keys, &options);
            }
        }
    }
}

#[test]
fn two_values_of_the_top_digit_share_a_window_that_they_fit() {
    let half = WINDOW / 2;
    let lengths = [(0, half), (1, half), (2, half), (3, half + 1), (4, WINDOW), (7, 1), (255, 9)];
    let tops = lengths.into_iter().flat_map(|(top, len)| vec![top << 24; len]);
    let mut live: Vec<u32> =
        tops.zip(keys::<u32>(11, 4096, 0xff_ffff)).map(|(a, b)| a | b).collect();
    live.sort_by_key(|key| key & 0xff);
    let options =
        Options { count: Some(live.len() as u32), count_on_gpu: true, ..Default::default() };
    live.resize(2 * live.len(), 0);
    for gpu in both_paths().map(|gpu| on_route(gpu, Route::TopDigit)) {
        check::<f32, 1>(&gpu, bytemuck::cast_slice(&live), &options);
    }
}

#[test]
fn records_keep_their_words() {
    for gpu in both_paths() {
        let options = Options { mode: Mode::Records, ..Default::default() };
        check::<f32, 2>(&on_route(gpu, Route::Curve), &with_a_lump(3000, 0x3), &options);
    }
}

#[test]
fn even_keys_take_fewer_sweeps_and_a_lump_takes_all() {
    // With every tile late, each of 16 counts all before it, in each sweep.
    let (len, fallbacks_in_a_sweep) = (16 * 256, 16 * 15 / 2);
    let (even, lump) = (keys(5, len, !0), with_a_lump(len, 0));
    let with_even_low_bits = keys(6, len, 0x1ff_ffff);
    // Each value of the top digit fills a window, and lies in few of the histogram's shares.
    let in_falling_runs = |first: usize| -> Vec<f32> {
        let top = |index: usize| ((len + first - 1 - index) / WINDOW).min(len / WINDOW - 1) as u32;
        let low = keys::<u32>(7, len, !0).into_iter().enumerate();
        low.map(|(index, low)| f32::from_bits((top(index) << 24) | (low >> 8))).collect()
    };
    let (full, one_too_many) = (in_falling_runs(0), in_falling_runs(1));
    for gpu in both_paths() {
        for (route, keys, sweeps) in [
            (Route::TopDigit, &even, 1),
            (Route::TopDigit, &nested(len), 1),
            (Route::TopDigit, &lump, 4),
            (Route::TopDigit, &full, 1),
            (Route::TopDigit, &one_too_many, 4),
            (Route::Sampled, &even, 2),
            (Route::Sampled, &with_even_low_bits, 2),
            (Route::Sampled, &lump, 4),
            (Route::LateSample, &even, 2),
            (Route::LateSample, &lump, 4),
        ] {
            // Mending would count as well.
            let gpu =
                on_route(gpu, route).with_tuning(|it: &mut SortTuning| it.orderly_atomics = false);
            let (gpu, fallbacks) = gpu.with_stalls(1);
            match route {
                Route::LateSample => {
                    check::<i32, 1>(&gpu, bytemuck::cast_slice(keys), &Options::default())
                }
                _ => check::<f32, 1>(&gpu, keys, &Options::default()),
            }
            assert_eq!(
                gpu.read::<u32>(&fallbacks),
                [sweeps * fallbacks_in_a_sweep],
                "{gpu}, {route:?}"
            );
        }
    }
}

/// The keys are even wherever the sample of a known seed looks, and all the others share one bucket. A sort
/// that believes the sample leaves that bucket to a single workgroup.
#[test]
fn keys_that_mislead_one_sample_do_not_mislead_the_next() {
    const TILES: u32 = 32;
    let (len, fallbacks_in_a_sweep) = (TILES as usize * 256, TILES * (TILES - 1) / 2);
    // `ups_sampled_index` in `choose.wgsl`.
    let sampled = |nth: u32| {
        let mixed = (SAMPLE_SEED + nth + 1).wrapping_mul(0x9e37_79b1);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b);
        (mixed ^ mixed >> 13) as usize % len
    };
    let (even, mut misleading) = (keys::<u32>(12, len, !0), keys::<u32>(13, len, 0xff));
    (0..512).map(sampled).for_each(|index| misleading[index] = even[index]);
    let mut sorted = misleading.clone();
    sorted.sort_unstable();
    for gpu in both_paths() {
        for route in [Route::Sampled, Route::LateSample] {
            for (seed, sweeps_of_each_run) in [(SAMPLE_SEED, [2, 4]), (0, [4, 4])] {
                let gpu = on_route(gpu, route).with_tuning(|it: &mut SortTuning| {
                    (it.sample_seed, it.orderly_atomics) = (seed, false);
                });
                // With every tile late, the fallbacks count the sweeps.
                let (gpu, fallbacks) = gpu.with_stalls(1);
                let [array, values] = [(); 2].map(|()| gpu.guarded(&misleading));
                let sorter = Sorter::<u32>::new(&gpu.context).unwrap();
                let plan = sorter.pairs(array.slice(), values.slice()).plan().unwrap();
                let mut sweeps = 0;
                for more in sweeps_of_each_run {
                    array.write(&misleading);
                    gpu.run(&plan);
                    sweeps += more;
                    let what = format!("{gpu}, {route:?}, seed {seed}");
                    assert_eq!(
                        gpu.read::<u32>(&fallbacks),
                        [sweeps * fallbacks_in_a_sweep],
                        "{what}"
                    );
                    assert_same(&array.read(), &sorted, what);
                }
            }
        }
    }
}
