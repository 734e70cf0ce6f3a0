//! The numeric order of floats on every route, with many zeros and NaNs, which tie although their bits differ.

use upsweep_radix_sort::blocking;
use upsweep_testkit::{Gpu, Rng, bits_of, both_paths, numbers};

use crate::buckets::{ROUTES, Route, on_route};
use crate::reference::{Mode, Options, TestKey, check, with_small_tiles};

#[test]
fn the_host_functions_put_a_nan_of_either_sign_last() {
    for nan in [f32::NAN, -f32::NAN] {
        let mut keys = [nan, 0.0, f32::INFINITY, -0.0, -1.0];
        assert_eq!(blocking::argsort(&keys).unwrap(), [4, 1, 3, 2, 0]);
        blocking::sort(&mut keys).unwrap();
        assert_eq!(bits_of(&keys), bits_of(&[-1.0, 0.0, -0.0, f32::INFINITY, nan]));
    }
}

/// Short inputs take one workgroup, and the long ones end in a partial tile.
fn check_ties<K: TestKey>(gpu: &Gpu, modes: &[Mode]) {
    let rng = &mut Rng::with_seed(1);
    for (len, distinct) in [(100, 100), (1300, 1300), (2900, 200)] {
        let keys: Vec<K> = numbers(rng, len, distinct);
        let is_number = |key: &K| key.to_f64().abs() > 0.0;
        let without_ties: Vec<K> = keys.iter().copied().filter(is_number).collect();
        for (&mode, descending) in modes.iter().flat_map(|mode| [(mode, false), (mode, true)]) {
            let options = Options { mode, descending, numeric: true, ..Default::default() };
            check::<K, 1>(gpu, &keys, &options);
            check::<K, 1>(gpu, &without_ties, &options);
        }
    }
}

#[test]
fn zeros_and_nans_keep_their_order_and_their_bits_on_every_route() {
    for gpu in both_paths() {
        check_ties::<f32>(&on_route(gpu, Route::TopDigit), &[Mode::Keys, Mode::Pairs]);
        for gpu in ROUTES.map(|route| on_route(gpu, route)) {
            check_ties::<f64>(&gpu, &[Mode::Keys, Mode::Pairs]);
        }
    }
}

/// Only some of the long segments have a zero or a NaN.
#[test]
fn rows_and_segments_keep_their_ties_too() {
    let mut keys: Vec<f32> = numbers(&mut Rng::with_seed(3), 3000, 500);
    keys[1000..2000].iter_mut().zip(1..).for_each(|(key, nth)| *key = (nth as f32).sin());
    for gpu in both_paths().map(with_small_tiles) {
        for (rows, offsets) in [(Some(1000), None), (None, Some(vec![0, 90, 1000, 2000, 2999]))] {
            let (mode, descending) = (Mode::Keys, rows.is_some());
            let options =
                Options { mode, descending, numeric: true, rows, offsets, ..Default::default() };
            check::<f32, 1>(&gpu, &keys, &options);
        }
    }
}

#[test]
fn the_total_order_tells_them_apart() {
    let rng = &mut Rng::with_seed(2);
    for gpu in both_paths().map(with_small_tiles) {
        for (len, descending) in [(100, false), (1300, true)] {
            let options = Options { mode: Mode::Keys, descending, ..Default::default() };
            check::<f32, 1>(&gpu, &numbers(rng, len, len), &options);
            check::<f64, 1>(&gpu, &numbers(rng, len, len), &options);
        }
    }
}
