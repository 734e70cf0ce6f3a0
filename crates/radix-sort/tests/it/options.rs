//! The options in combination.

use proptest::prelude::*;
use upsweep_testkit::{both_paths, proptest_config};

use crate::reference::{Mode, Options, TestKey, check, keys, with_small_tiles};

pub(crate) fn any_options(width: u32, modes: &'static [Mode]) -> impl Strategy<Value = Options> {
    let bits = prop::option::of((0..=width, 0..=width).prop_map(|(a, b)| a.min(b)..a.max(b)));
    let count = prop::option::weighted(0.4, 0..3000u32);
    (prop::sample::select(modes), bits, count, any::<[bool; 5]>()).prop_map(
        |(mode, bits, count, [descending, key_output, value_output, count_on_gpu, indirect])| {
            Options {
                mode,
                descending,
                bits,
                key_output,
                value_output,
                count,
                count_on_gpu,
                indirect,
                ..Default::default()
            }
        },
    )
}

/// Gives masks that leave some bytes the same in every key, so that their passes are skipped.
pub(crate) fn any_mask() -> impl Strategy<Value = u64> {
    prop::array::uniform8(prop::sample::select(vec![0u8, 0x81, 0xff, 0xff]))
        .prop_map(u64::from_le_bytes)
}

fn check_both<K: TestKey, const V: usize>(seed: u64, len: usize, mask: u64, options: &Options) {
    for gpu in both_paths().map(with_small_tiles) {
        check::<K, V>(&gpu, &keys(seed, len, mask), options);
    }
}

fn any_len() -> impl Strategy<Value = usize> {
    prop_oneof![1 => 0..130usize, 3 => 130..2500usize]
}

proptest! {
    #![proptest_config(proptest_config!(48))]

    #[test]
    fn integers_of_one_word(seed: u64, len in any_len(), mask in any_mask(), options in any_options(32, &[Mode::Keys, Mode::Pairs, Mode::Argsort])) {
        check_both::<u32, 1>(seed, len, mask, &options);
        check_both::<i32, 1>(seed, len, mask, &options);
    }

    #[test]
    fn floats_of_one_word(seed: u64, len in any_len(), mask in any_mask(), options in any_options(32, &[Mode::Records, Mode::Pairs, Mode::Argsort])) {
        check_both::<f32, 1>(seed, len, mask, &Options { numeric: true, ..options });
    }

    #[test]
    fn integers_of_two_words(seed: u64, len in any_len(), mask in any_mask(), options in any_options(64, &[Mode::Records, Mode::Pairs])) {
        check_both::<u64, 3>(seed, len, mask, &options);
        check_both::<i64, 3>(seed, len, mask, &options);
    }

    #[test]
    fn floats_of_two_words(seed: u64, len in any_len(), mask in any_mask(), options in any_options(64, &[Mode::Pairs, Mode::Argsort])) {
        check_both::<f64, 1>(seed, len, mask, &Options { numeric: true, ..options });
    }
}

/// Every set of varying digits takes its own combination of the direct pass and the others.
#[test]
fn any_digits_vary_in_a_sort_into_outputs() {
    for varying in 0..16u8 {
        let mask = u32::from_le_bytes([0, 1, 2, 3].map(|digit| (varying >> digit & 1) * 0xff));
        for (mode, rows) in [(Mode::Pairs, None), (Mode::Argsort, Some(700))] {
            let (key_output, value_output) = (mode == Mode::Pairs, mode == Mode::Pairs);
            let options = Options { mode, key_output, value_output, rows, ..Default::default() };
            check_both::<u32, 1>(varying.into(), 1400, mask.into(), &options);
        }
    }
}
