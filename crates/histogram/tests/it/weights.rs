//! Tests histograms with integer and float weights.

use upsweep_histogram::{Bins, blocking};
use upsweep_testkit::{Rng, assert_same, bits_of, both_paths};

use crate::reference::Case;
use crate::shapes::values;

#[test]
fn integers_wrap() {
    let rng = &mut Rng::with_seed(1);
    for (gpu, bins) in both_paths().into_iter().zip([20_000, 50]) {
        let input = values::<u16>(rng, 30_001, bins);
        let weights: Vec<i32> = input.iter().map(|_| rng.i32(..)).collect();
        let case =
            Case { accumulates: true, live: 29_001, ..Case::new(&input, Bins::ByValue(bins)) };
        let expected = case.expected(|index| weights[index].into());
        let expected: Vec<i32> = expected.into_iter().map(|sum| sum as i64 as i32).collect();
        assert_same(&case.run(gpu, Some(&weights)), &expected, gpu);
    }
}

/// Each bin's weights have a magnitude of their own, from subnormal to huge, and an `f64` holds their sum exactly.
#[test]
fn floats_are_rounded_once_whatever_the_other_bins_hold() {
    let rng = &mut Rng::with_seed(2);
    for bins in [250, 4000, 90_000] {
        let input = values::<u32>(rng, 40_000, bins);
        let weight = |&value: &u32| {
            (f64::from(rng.i32(-1 << 24..1 << 24)) * 2f64.powi((value % 250) as i32 - 160)) as f32
        };
        let weights: Vec<f32> = input.iter().map(weight).collect();
        let case = Case { rows: 2, ..Case::new(&input, Bins::ByValue(bins)) };
        let expected: Vec<f32> = case
            .expected(|index| weights[index].into())
            .into_iter()
            .map(|sum| sum as f32)
            .collect();
        for gpu in both_paths() {
            assert_same(&bits_of(&case.run(gpu, Some(&weights))), &bits_of(&expected), gpu);
            let added: Vec<f32> = expected.iter().map(|sum| sum + 3.0).collect();
            let case =
                Case { rows: 2, accumulates: true, ..Case::new(&input, Bins::ByValue(bins)) };
            assert_same(&case.run(gpu, Some(&weights)), &added, gpu);
        }
    }
}

#[test]
fn infinities_and_nan_stay_in_their_bins() {
    let (inf, max) = (f32::INFINITY, f32::MAX);
    let pairs = [
        [inf, 1.0],
        [-inf, max],
        [inf, -inf],
        [f32::NAN, 1.0],
        [max, max],
        [max, -max],
        [1.0, 2.0],
    ];
    let input: Vec<u8> = (0..14).map(|index| index / 2).collect();
    let sums =
        blocking::weighted_histogram(&input, Bins::ByValue(7), pairs.as_flattened()).unwrap();
    assert_eq!(format!("{sums:?}"), "[inf, -inf, NaN, NaN, inf, 0.0, 3.0]");
}
