//! Tests argmin, argmax and bounding boxes against the CPU.

use std::cmp::Ordering;
use std::fmt::Debug;

use bytemuck::Pod;
use half::f16;
use proptest::prelude::*;
use upsweep_scan::{Extremes, Extremum, F16, Number};
use upsweep_testkit::{Gpu, Maybe, Rng, both_paths, portable, proptest_config, tuned};

use crate::lines::{Cut, Lines, any_lines, run_lines};
use crate::reference::with_small_tiles;

/// Returns random floats with many ties, both zeros, and now and then an infinity or a NaN of either sign.
fn floats(seed: u64, len: usize) -> Vec<f64> {
    let mut rng = Rng::with_seed(seed);
    let (spread, sign) = (1 << rng.u32(..8), |rng: &mut Rng| if rng.bool() { -1.0 } else { 1.0 });
    let size = |rng: &mut Rng| match rng.u32(..1000) {
        0 => f64::NAN,
        1 => f64::INFINITY,
        _ => f64::from(rng.u32(..spread)) / 4.0,
    };
    (0..len).map(|_| size(&mut rng).copysign(sign(&mut rng))).collect()
}

/// Checks an argmin or an argmax. `key` converts an element to a type that the CPU can compare.
fn check_indices<T: Number, K: PartialOrd>(
    gpu: &Gpu,
    lines: &Lines,
    input: &[T],
    key: fn(T) -> K,
    [lowest, last]: [bool; 2],
) {
    let extremes = Extremes::<T>::new(&gpu.context).unwrap();
    let is_nan = |key: &K| key.partial_cmp(key).is_none();
    let compare = |a: K, b: K| match a.partial_cmp(&b) {
        Some(order) if lowest => order.reverse(),
        Some(order) => order,
        None => is_nan(&a).cmp(&is_nan(&b)),
    };
    let best = |line: &[usize]| {
        let beats = |&place: &usize, &best: &usize| match compare(
            key(input[line[place]]),
            key(input[line[best]]),
        ) {
            Ordering::Equal => last,
            order => order.is_gt(),
        };
        (0..line.len())
            .reduce(|best, place| if beats(&place, &best) { place } else { best })
            .map_or(-1, |it| it as i64)
    };
    let run = |on: crate::lines::Operands<'_>, is_wide| {
        let search = if lowest { Extremes::argmin } else { Extremes::argmax };
        let search = search(&extremes, on.input, on.output).when(last, Extremum::last);
        run_lines!(gpu, lines, on, search.when(is_wide, Extremum::i64_indices))
    };
    match gpu.context.path() {
        upsweep_scan::Path::Tuned => lines.check(gpu, input, |on| run(on, true), best),
        _ => lines.check(gpu, input, |on| run(on, false), |line| best(line) as u32),
    }
}

/// Checks `min_max` on points of `N` components. `R` is the host's type for `T`, whose `Debug` form is the same for
/// every NaN.
fn check_boxes<T: Number, R: Pod + Debug, const N: usize>(
    gpu: &Gpu,
    lines: &Lines,
    narrow: fn(f64) -> R,
) where
    [T; N]: Pod,
    [R; N]: Pod,
{
    let numbers = floats(lines.seed, N * lines.len);
    let extremes = Extremes::<[T; N]>::new(&gpu.context).unwrap();
    let points = numbers.as_chunks::<N>().0;
    let corner = |line: &[usize], start: f64, wanted| {
        std::array::from_fn(|axis| {
            let further = |best: f64, it: f64| {
                if it.is_nan() || !best.is_nan() && it.total_cmp(&best) == wanted {
                    it
                } else {
                    best
                }
            };
            narrow(line.iter().map(|&at| points[at][axis]).fold(start, further))
        })
    };
    lines.check::<[R; N], [[R; N]; 2]>(
        gpu,
        &Vec::from_iter(points.iter().map(|point| point.map(narrow))),
        |on| run_lines!(gpu, lines, on, extremes.min_max(on.input, on.output)),
        |line| {
            [
                corner(line, f64::INFINITY, Ordering::Less),
                corner(line, -f64::INFINITY, Ordering::Greater),
            ]
        },
    );
}

proptest! {
    #![proptest_config(proptest_config!(40))]

    #[test]
    fn indices_of_floats(lines in any_lines(), options: [bool; 2]) {
        let input: Vec<_> = floats(lines.seed, lines.len).into_iter().map(|it| it as f32).collect();
        for gpu in both_paths().map(with_small_tiles) {
            check_indices(&gpu, &lines, &input, |it| it, options);
        }
    }

    #[test]
    fn boxes_of_points(lines in any_lines()) {
        check_boxes::<f32, f32, 3>(&with_small_tiles(portable()), &lines, |it| it as f32);
    }
}

#[test]
fn every_other_kind_of_number() {
    let (gpu, lines) = (tuned(), Lines { count: 2900, ..Lines::axis([100, 30, 1]) });
    let floats = floats(5, lines.len);
    let mut rng = Rng::with_seed(5);
    // Most words are edge cases for signs and carries.
    let mut word = || [0, 1, 1 << 31, u32::MAX >> 1, u32::MAX, rng.u32(..)][rng.usize(..6)];
    let bits: Vec<u64> =
        (0..lines.len).map(|_| u64::from(word()) << 32 | u64::from(word())).collect();
    let words: Vec<u32> = bits.iter().map(|&it| it as u32).collect();
    let halves: Vec<_> = floats.iter().map(|&it| F16(f16::from_f64(it).to_bits())).collect();
    for options in [[true, false], [false, true]] {
        check_indices(gpu, &lines, &words, |it| it, options);
        check_indices::<i32, _>(gpu, &lines, bytemuck::cast_slice(&words), |it| it, options);
        check_indices(gpu, &lines, &bits, |it| it, options);
        check_indices::<i64, _>(gpu, &lines, bytemuck::cast_slice(&bits), |it| it, options);
        check_indices(gpu, &lines, &floats, |it| it, options);
        check_indices(gpu, &lines, &halves, |it| f16::from_bits(it.0), options);
    }
    check_boxes::<f64, f64, 1>(gpu, &lines, |it| it);
    check_boxes::<F16, f16, 3>(gpu, &lines, f16::from_f64);

    let signed: &[i64] = bytemuck::cast_slice(&bits);
    let extremes = Extremes::<i64>::new(&gpu.context).unwrap();
    let lines = Lines::new(Cut::Offsets, lines.len);
    lines.check(
        gpu,
        signed,
        |on| run_lines!(gpu, lines, on, extremes.min_max(on.input, on.output)),
        |line| {
            line.iter().fold([i64::MAX, i64::MIN], |[low, high], &at| {
                [low.min(signed[at]), high.max(signed[at])]
            })
        },
    );
}

#[test]
fn a_single_index_may_sit_right_after_its_input() {
    let (gpu, slice) = (portable(), upsweep_scan::Slice::at);
    let words = gpu.buffer(&[3f32, 8.0, 5.0, 9.0]);
    let extremes = Extremes::<f32>::new(&gpu.context).unwrap();
    gpu.run(&extremes.argmax(slice(&words, 0, 3), slice(&words, 12, 1)).plan().unwrap());
    assert_eq!(gpu.read::<u32>(&words)[3], 1);
}
