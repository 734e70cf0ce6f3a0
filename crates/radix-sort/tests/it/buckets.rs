//! The route by buckets: whichever is taken, and however badly it suits the keys.

use proptest::prelude::*;
use upsweep_radix_sort::internal::SortTuning;
use upsweep_testkit::{Gpu, around, both_paths, proptest_config};

use crate::options::any_options;
use crate::reference::{Mode, Options, check, keys, with_small_tiles};

const CHOSEN: u32 = 0;
const TOP_BITS: u32 = 1;
const CURVE: u32 = 2;
const MODES: [Mode; 4] = [Mode::Keys, Mode::Pairs, Mode::Argsort, Mode::Records];

/// With small tiles, and windows of 512 words.
pub(crate) fn with_buckets(gpu: &Gpu, route: u32, digits: u32) -> Gpu {
    with_small_tiles(gpu).with_tuning(|tuning: &mut SortTuning| {
        (tuning.buckets_from, tuning.forced_route, tuning.one_digit_up_to) =
            (0, route, u32::MAX * (2 - digits));
        (tuning.window.threads, tuning.window.items) = (128, 4);
        (tuning.window_narrow, tuning.window_doublings) = (tuning.window, 0);
        (tuning.sample_narrow_up_to, tuning.two_digits_from) = (0, 0);
        (tuning.sample.threads, tuning.sample.items) = (256, 2);
    })
}

fn every_route() -> impl Iterator<Item = Gpu> {
    let routes = |gpu| {
        [CHOSEN, TOP_BITS, CURVE].map(|route| [1, 2].map(|digits| with_buckets(gpu, route, digits)))
    };
    both_paths().into_iter().flat_map(routes).flatten()
}

proptest! {
    #![proptest_config(proptest_config!(8))]

    #[test]
    fn narrow_keys_with_any_options(
        len in 129..6000usize,
        mask in prop_oneof![Just(!0), any::<u64>(), Just(0x8100_0003)],
        options in any_options(32, &MODES),
    ) {
        let options = Options { rows: None, offsets: None, ranges: None, ..options };
        for gpu in every_route() {
            check::<f32, 1>(&gpu, &keys(len as u64, len, mask), &options);
        }
    }

    #[test]
    fn wide_keys_with_any_options(
        len in 129..4000usize,
        mask in prop_oneof![Just(!0), any::<u64>(), Just(0x3_ffff_ffff)],
        options in any_options(64, &[Mode::Pairs]),
    ) {
        let options = Options { rows: None, offsets: None, ranges: None, ..options };
        for gpu in every_route() {
            check::<i64, 3>(&gpu, &keys(len as u64, len, mask), &options);
        }
    }
}

#[test]
fn around_the_stride_of_the_windows() {
    for gpu in every_route() {
        for len in around(&[448, 512, 3 * 448]) {
            check::<f32, 1>(&gpu, &keys(1, len, !0), &Options::default());
        }
    }
}
