//! The bucket routes give the right result whichever one is taken, and however badly it suits the keys.

use proptest::prelude::*;
use upsweep_radix_sort::internal::{BucketTuning, SampledRoute, SortTuning};
use upsweep_radix_sort::{Key, Sorter};
use upsweep_testkit::{Gpu, around, assert_same, both_paths, proptest_config};

use crate::options::any_options;
use crate::reference::{Mode, Options, check, keys, with_small_tiles};

/// The words in the tile of a bucket group.
const GROUP: usize = 512;
const SAMPLE_SEED: u32 = 1;

/// The routes that a test's device offers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Route {
    /// The sampler chooses, as it does for long inputs.
    Sampled,
    /// The route by top bits is taken whatever the keys are.
    TopBits,
    /// The route by CDF is taken whatever the keys are, if they have 64 bits.
    Cdf,
    TopDigit,
}

pub(crate) const ROUTES: [Route; 4] = [Route::Sampled, Route::TopBits, Route::Cdf, Route::TopDigit];

/// Returns the same device with small tiles, on which inputs of any length are offered `route`.
pub(crate) fn on_route(gpu: &Gpu, route: Route) -> Gpu {
    with_small_tiles(gpu).with_tuning(|tuning: &mut BucketTuning| {
        let (sampled_from, forced_route) = match route {
            Route::Sampled => (0, 0),
            Route::TopBits => (0, SampledRoute::TopBits as u32),
            Route::Cdf => (0, SampledRoute::Cdf as u32),
            Route::TopDigit => (u32::MAX, 0),
        };
        (tuning.sampled_from, tuning.wide_sampled_from) = (sampled_from, sampled_from);
        (tuning.forced_route, tuning.top_digit_from) = (forced_route, 0);
        (tuning.sample_len, tuning.sample_seed) = (512, SAMPLE_SEED);
        (tuning.sampled_histogram_workgroups, tuning.long_group.threads) = (3, 128);
        (tuning.group.threads, tuning.group.items) = (128, GROUP as u32 / 128);
        (tuning.group_narrow, tuning.group_doublings) = (tuning.group, 0);
    })
}

/// Sorts 32-bit patterns on `route`, as a type of key that can take it.
#[track_caller]
pub(crate) fn check_words(gpu: &Gpu, route: Route, words: &[u32], options: &Options) {
    let gpu = &on_route(gpu, route);
    match route {
        Route::TopDigit => check::<f32, 1>(gpu, bytemuck::cast_slice(words), options),
        Route::Sampled | Route::TopBits => {
            check::<i32, 1>(gpu, bytemuck::cast_slice(words), options)
        }
        Route::Cdf => {
            let bits = options.bits.clone().map(|bits| bits.start + 32..bits.end + 32);
            check::<f64, 1>(gpu, &widened(words, 32), &Options { bits, ..options.clone() });
        }
    }
}

/// Returns 64-bit keys that have these words, shifted left.
fn widened(words: &[u32], shift: u32) -> Vec<f64> {
    words.iter().map(|&word| f64::from_bits(u64::from(word) << shift)).collect()
}

fn every_route() -> impl Iterator<Item = (&'static Gpu, Route)> {
    both_paths().into_iter().flat_map(|gpu| ROUTES.map(|route| (gpu, route)))
}

/// Returns random keys, of which every third is replaced by one that varies only in the bits of `mask`.
fn with_a_lump(len: usize, mask: u64) -> Vec<u32> {
    let (spread, lump) = (keys(1, len, !0), keys(2, len, mask));
    (0..len).map(|index| if index % 3 == 0 { lump[index] } else { spread[index] }).collect()
}

/// Returns keys that are random in their top four bits. Below those, half of the keys are zero and the others have one
/// bit set, so that a bin needs every split.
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
        for (gpu, route) in every_route() {
            check_words(gpu, route, &keys(len as u64, len, mask), &options);
        }
    }

    /// Some ranges of bits make an odd number of passes, which leaves the buckets in the other array.
    #[test]
    fn wide_keys_with_any_options(
        len in 129..4000usize,
        mask in prop_oneof![Just(!0), any::<u64>(), Just(0x3_ffff_ffff)],
        options in any_options(64, &[Mode::Pairs]),
    ) {
        for (gpu, route) in every_route() {
            check::<i64, 3>(&on_route(gpu, route), &keys(len as u64, len, mask), &options);
        }
    }
}

#[test]
fn around_the_stride_of_the_cuts() {
    for (gpu, route) in every_route() {
        // A tile holds half as many of the CDF's keys.
        let tile = if matches!(route, Route::Cdf) { GROUP / 2 } else { GROUP };
        for len in around(&[tile * 3 / 4, tile * 7 / 8, tile, 3 * tile * 3 / 4, 3 * tile * 7 / 8]) {
            check_words(gpu, route, &keys(1, len, !0), &Options::default());
        }
    }
}

#[test]
fn buckets_that_outgrow_a_tile_or_crowd_a_bin() {
    for (gpu, route) in every_route() {
        // The lump fills one long bin, several bins, a tile, or many tiles.
        for len in [3 * 44, 3 * 127, 3 * 128, 3 * GROUP - 60, 3 * GROUP + 1, 12 * GROUP] {
            for mask in [0, 0x3, 0xfff0] {
                for mode in [Mode::Pairs, Mode::Keys] {
                    let options = Options { mode, ..Default::default() };
                    check_words(gpu, route, &with_a_lump(len, mask), &options);
                }
            }
        }
    }
}

/// The sampled routes align their digits to the top of the bits, which leaves a partial digit at the bottom.
#[test]
fn bits_that_do_not_fill_their_digits() {
    for (gpu, route) in every_route() {
        for (bits, mask) in [(0..25, !0), (3..30, !0), (1..32, 0x1ff), (2..31, 0x7fff_ff00)] {
            let options = Options { bits: Some(bits), ..Default::default() };
            check_words(gpu, route, &keys(14, 2500, mask), &options);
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
    let (even, lump) = (keys::<u32>(5, 4096, !0), with_a_lump(4096, 0));
    let (sorted, narrow): (Vec<u32>, _) = ((0..4096).collect(), keys(6, 4096, 0xffff));
    let runs =
        [(&even, 4096), (&lump, 4096), (&even, 0), (&sorted, 4096), (&narrow, 300), (&even, 4000)];
    let narrow_runs = runs.map(|(words, live)| (bytemuck::pod_collect_to_vec(words), live));
    // Even keys take the route by top bits with the first shift, and the route by CDF with the second.
    let widen = |(words, live): (&Vec<u32>, u32)| {
        [32, 8].map(|shift| (bytemuck::pod_collect_to_vec(&widened(words, shift)), live))
    };
    let wide_runs = runs.map(widen).concat();
    for gpu in both_paths() {
        for (route, indirect_from) in
            [(Route::TopDigit, 0), (Route::Sampled, 0), (Route::Sampled, 99)]
        {
            let gpu = on_route(gpu, route)
                .with_tuning(|it: &mut SortTuning| it.indirect_from = indirect_from);
            check_runs::<i32>(&gpu, route, &narrow_runs);
        }
        check_runs::<i64>(&on_route(gpu, Route::Sampled), Route::Sampled, &wide_runs);
    }
}

/// Runs one plan on each of these keys and live counts in turn.
fn check_runs<K: Key + Ord + std::fmt::Debug>(gpu: &Gpu, route: Route, runs: &[(Vec<K>, u32)]) {
    let (array, count) = (gpu.guarded(&runs[0].0), gpu.guarded(&[0u32]));
    let sorter = Sorter::<K>::new(&gpu.context).unwrap();
    let plan = sorter.keys(array.slice()).count(count.count()).plan().unwrap();
    for (run, (keys, live)) in runs.iter().enumerate() {
        array.write(keys);
        count.write(&[*live]);
        gpu.run(&plan);
        let mut expected = keys.clone();
        expected[..*live as usize].sort_unstable();
        assert_same(&array.read(), &expected, format!("{gpu}, {route:?}, run {run}"));
    }
}

/// A falling run needs every round of swaps, and the lowest and the highest key equal the words of the margins.
#[test]
fn swaps_order_bins_of_any_length() {
    let ends = [i32::MIN, i32::MAX];
    for (gpu, items) in both_paths().into_iter().zip([4, 5]) {
        let gpu = on_route(gpu, Route::TopBits).with_tuning(|it: &mut BucketTuning| {
            (it.group.items, it.group_narrow.items) = (items, items);
        });
        for (run, descending) in
            [2, 5, 6, 7, 12, 13, 31, 32, 100].into_iter().zip([false, true].into_iter().cycle())
        {
            let falling = |start: i32| (0..run).rev().map(move |step| (start & !127) + step);
            let runs = keys::<i32>(8, 2000 / run as usize, !0).into_iter().flat_map(falling);
            let options = Options { mode: Mode::Keys, descending, ..Default::default() };
            check::<i32, 1>(&gpu, &runs.chain(ends).chain(ends).collect::<Vec<_>>(), &options);
        }
    }
}

#[test]
fn a_forced_route_reaches_an_output_however_few_keys_are_live() {
    let mut sorted = keys::<u32>(9, 3000, !0);
    sorted.sort_unstable_by_key(|&word| word as i32);
    for gpu in both_paths() {
        for (count, indirect) in [(0, true), (1, false), (2999, true)] {
            let (count, count_on_gpu, key_output) = (Some(count), true, true);
            let options =
                Options { count, count_on_gpu, key_output, indirect, ..Default::default() };
            for keys in [&sorted, &keys(9, 3000, !0), &keys(9, 3000, 0xff)] {
                check_words(gpu, Route::TopBits, keys, &options);
                check_words(gpu, Route::Cdf, keys, &options);
            }
        }
    }
}

#[test]
fn long_groups_reach_an_output_from_either_array() {
    let lumps: Vec<i64> =
        keys(3, 3000, 0xff_0000_0001).into_iter().chain(keys(4, 9, 0xff_ffff_ffff)).collect();
    for gpu in every_route().map(|(gpu, route)| on_route(gpu, route)) {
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
fn the_unordered_pass_in_partial_tiles_and_with_a_count() {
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
    let ascending: Vec<i32> =
        (0..6000).map(|index| 1.003f32.powi(index).to_bits() as i32).collect();
    for gpu in both_paths().map(|gpu| on_route(gpu, Route::Sampled)) {
        for (mode, key_output) in [(Mode::Keys, false), (Mode::Keys, true), (Mode::Pairs, false)] {
            let options = Options { mode, key_output, ..Default::default() };
            check::<i32, 1>(&gpu, &ascending, &options);
            for descent in [0, 3000, 5998] {
                let mut keys = ascending.clone();
                keys.swap(descent, descent + 1);
                check::<i32, 1>(&gpu, &keys, &options);
            }
        }
    }
}

#[test]
fn two_values_of_the_top_digit_share_a_group_that_they_fit() {
    let half = GROUP / 2;
    let lengths = [(0, half), (1, half), (2, half), (3, half + 1), (4, GROUP), (7, 1), (255, 9)];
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
        let keys = bytemuck::pod_collect_to_vec(&with_a_lump(3000, 0x3));
        check::<i32, 2>(&on_route(gpu, Route::TopBits), &keys, &options);
    }
}

#[test]
fn even_keys_take_fewer_passes_and_a_lump_takes_all() {
    let len = 16 * 256;
    let (even, lump) = (keys(5, len, !0), with_a_lump(len, 0));
    let with_even_low_bits = keys(6, len, 0x1ff_ffff);
    // Each value of the top digit fills a group, and lies in few of the histogram's shares.
    let in_falling_runs = |first: usize| -> Vec<u32> {
        let top = |index: usize| ((len + first - 1 - index) / GROUP).min(len / GROUP - 1) as u32;
        let low = keys::<u32>(7, len, !0).into_iter().enumerate();
        low.map(|(index, low)| (top(index) << 24) | (low >> 8)).collect()
    };
    let (full, one_too_many) = (in_falling_runs(0), in_falling_runs(1));
    for gpu in both_paths() {
        // With every tile late, each tile counts all those before it in each pass, so the fallbacks count the passes.
        // Ranks by atomics would add the repairs of their order to that.
        let passes = |route, tiles: u32, sort: &dyn Fn(&Gpu)| {
            let gpu =
                on_route(gpu, route).with_tuning(|it: &mut SortTuning| it.orderly_atomics = false);
            let (gpu, fallbacks) = gpu.with_stalls(1);
            sort(&gpu);
            f64::from(gpu.read::<u32>(&fallbacks)[0]) / f64::from(tiles * (tiles - 1) / 2)
        };
        for (route, words, expected) in [
            (Route::TopDigit, &even, 1.0),
            (Route::TopDigit, &nested(len), 1.0),
            (Route::TopDigit, &lump, 4.0),
            (Route::TopDigit, &full, 1.0),
            (Route::TopDigit, &one_too_many, 4.0),
            (Route::Sampled, &even, 2.0),
            (Route::Sampled, &with_even_low_bits, 2.0),
            (Route::Sampled, &lump, 4.0),
        ] {
            let sort = |gpu: &Gpu| check_words(gpu, route, words, &Options::default());
            assert_eq!(passes(route, 16, &sort), expected, "{gpu}, {route:?}");
        }
        // Keys of 64 bits take the CDF if their top bits are all equal. Their tiles are half as long.
        for (words, shift, expected) in [(&even, 32, 2.0), (&even, 8, 2.0), (&lump, 8, 4.0)] {
            let keys = widened(words, shift);
            let sort = |gpu: &Gpu| check::<f64, 1>(gpu, &keys, &Options::default());
            assert_eq!(passes(Route::Sampled, 32, &sort), expected, "{gpu}");
        }
    }
}

/// The keys are even wherever the sample of a known seed looks, and all the others share one bucket. A sort
/// that believes the sample leaves that bucket to a single workgroup.
#[test]
fn keys_that_mislead_one_sample_do_not_mislead_the_next() {
    const TILES: u32 = 32;
    let (len, fallbacks_in_a_pass) = (TILES as usize * 256, TILES * (TILES - 1) / 2);
    // This repeats `ups_sampled_index` of `sampler.wgsl`.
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
        for (seed, passes_of_each_run) in [(SAMPLE_SEED, [2, 4]), (0, [4, 4])] {
            let gpu = on_route(gpu, Route::Sampled)
                .with_tuning(|it: &mut BucketTuning| it.sample_seed = seed)
                .with_tuning(|it: &mut SortTuning| it.orderly_atomics = false);
            // With every tile late, the fallbacks count the passes.
            let (gpu, fallbacks) = gpu.with_stalls(1);
            let [array, values] = [(); 2].map(|()| gpu.guarded(&misleading));
            let sorter = Sorter::<u32>::new(&gpu.context).unwrap();
            let plan = sorter.pairs(array.slice(), values.slice()).plan().unwrap();
            let mut passes = 0;
            for more in passes_of_each_run {
                array.write(&misleading);
                gpu.run(&plan);
                passes += more;
                let what = format!("{gpu}, seed {seed}");
                assert_eq!(gpu.read::<u32>(&fallbacks), [passes * fallbacks_in_a_pass], "{what}");
                assert_same(&array.read(), &sorted, what);
            }
        }
    }
}
