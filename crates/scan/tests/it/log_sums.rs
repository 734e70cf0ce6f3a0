//! Tests the operator `LogSumExp` against a compensated sum of exponentials in `f64`.

use upsweep_scan::{Bf16, F16, Op, Scan, Scanner};
use upsweep_testkit::{Gpu, Maybe, Number, Rng, live_lines, portable, run_on_garbage, tuned};

use crate::lines::{Cut, Lines, run_lines};

/// A float type, with the error that its sums may have and the relative error of its last rounding.
trait Float: Number + upsweep_scan::Number {
    const ERROR: f64 = 1.0 / (1 << 17) as f64;
    const ROUNDING: f64;
}

impl Float for f32 {
    const ROUNDING: f64 = 1.0 / (1 << 24) as f64;
}

impl Float for F16 {
    const ROUNDING: f64 = 1.001 / 2048.0;
}

impl Float for Bf16 {
    const ROUNDING: f64 = 1.001 / 256.0;
}

impl Float for f64 {
    const ERROR: f64 = 1.0 / (1u64 << 48) as f64;
    const ROUNDING: f64 = f64::EPSILON;
}

fn exact<T: Float>(terms: impl IntoIterator<Item = T>) -> f64 {
    let terms = Vec::from_iter(terms.into_iter().map(T::to_f64));
    let largest = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if terms.iter().any(|it| it.is_nan()) {
        return f64::NAN;
    }
    if largest.is_infinite() {
        return largest;
    }
    let (mut sum, mut lost) = (0f64, 0.0);
    for term in terms.iter().map(|it| (it - largest).exp()) {
        lost += (sum.max(term) - (sum + term)) + sum.min(term);
        sum += term;
    }
    largest + (sum + lost).ln()
}

fn is_close<T: Float>(result: T, exact: f64) -> bool {
    match result.to_f64() {
        result if exact.is_finite() => {
            (result - exact).abs() <= T::ERROR + T::ROUNDING * exact.abs()
        }
        result => result == exact || result.is_nan() && exact.is_nan(),
    }
}

/// Returns terms of several kinds: mixed, too large and too small for `exp`, rising, and with infinities and NaNs.
fn terms<T: Float>(kind: usize, len: usize) -> Vec<T> {
    let mut rng = Rng::with_seed(kind as u64);
    let mut term = |at: usize| match (kind % 5, rng.u32(..3000)) {
        (_, 0..300) => f64::NEG_INFINITY,
        (1, _) => 2000.0 + 90.0 * rng.f64(),
        (2, _) => -2000.0 - rng.f64(),
        (3, _) => at as f64 / 1000.0,
        (4, 300) if at > len / 2 => f64::NAN.copysign(rng.f64() - 0.5),
        (4, 301..305) if at > len / 4 => f64::INFINITY,
        _ => 20.0 * (rng.f64() - rng.f64()),
    };
    (0..len).map(|at| T::from_f64(term(at))).collect()
}

fn check_reduction<T: Float>(gpu: &Gpu, lines: &Lines, input: &[T], initial: Option<T>) {
    let scanner = Scanner::<T>::new(&gpu.context, Op::LogSumExp).unwrap();
    lines.check_by(
        gpu,
        input,
        |on| {
            let reduce = scanner.reduce(on.input, on.output);
            run_lines!(
                gpu,
                lines,
                on,
                initial.into_iter().fold(reduce, |it, initial| it.initial(initial))
            );
        },
        |line, result| {
            let exact = exact(line.iter().map(|&at| input[at]).chain(initial));
            if is_close(result, exact) { result } else { T::from_f64(exact) }
        },
    );
}

fn check_reductions<T: Float>(gpu: &Gpu, cuts: &[Cut]) {
    for (&cut, kind) in cuts.iter().flat_map(|cut| [cut; 5]).zip(0..) {
        let len = if let Cut::Axis(shape) = cut { shape.iter().product() } else { 20_000 };
        let count = [len, len, len * 2 / 3, len, len, 0][kind % 6] as u32;
        let initial = (kind % 4 == 3).then(|| T::from_f64(12.5));
        check_reduction(
            gpu,
            &Lines { count, ..Lines::new(cut, len) },
            &terms::<T>(kind, len),
            initial,
        );
    }
}

#[test]
fn every_kind_of_reduction() {
    let axes = [[900, 3, 1], [2, 20_001, 1], [2, 700, 5], [3, 0, 2]].map(Cut::Axis);
    let all = [&axes[..], &[Cut::Whole, Cut::Offsets, Cut::Ranges, Cut::Keys]].concat();
    check_reductions::<f32>(portable(), &all);
    check_reductions::<f32>(tuned(), &[Cut::Whole, Cut::Keys]);
    check_reductions::<F16>(portable(), &[Cut::Whole, axes[0], axes[1]]);
    check_reductions::<Bf16>(portable(), &axes[..1]);
}

#[test]
fn reductions_of_f64() {
    check_reductions::<f64>(
        portable(),
        &[Cut::Axis([3000, 2, 1]), Cut::Axis([2, 20_001, 1]), Cut::Whole],
    );
}

fn check_extremes<T: Float>(max: f64, least: f64) {
    let values = [
        f64::NAN,
        -f64::NAN,
        f64::INFINITY,
        -f64::INFINITY,
        max,
        -max,
        least,
        0.0,
        -0.0,
        1.0,
        63.9,
        -70.0,
    ];
    let pairs = values.iter().flat_map(|&a| values.map(|b| [a, b].map(T::from_f64)));
    let input = Vec::from_iter(pairs.flatten());
    check_reduction(portable(), &Lines::axis([input.len() / 2, 2, 1]), &input, None);
}

#[test]
fn every_pair_of_extreme_numbers() {
    check_extremes::<f32>(f32::MAX.into(), 1e-45);
    check_extremes::<f64>(f64::MAX, 5e-324);
}

/// Small terms must add up, although each alone is far below the rounding of the result.
#[test]
fn a_long_line_loses_no_small_terms() {
    fn check<T: Float>(len: usize, small: f64) {
        let mut input = vec![T::from_f64(small); len];
        input[1] = T::from_f64(0.0);
        check_reduction(portable(), &Lines::new(Cut::Whole, len), &input, None);
    }
    check::<f32>(1 << 22, -17.0);
    check::<F16>(1 << 20, -12.0);
    check::<f64>(1 << 17, -38.0);
}

/// Scans each line of a tensor of this `shape`, and checks some prefixes of each.
fn check_scan<T: Float>(gpu: &Gpu, shape: [usize; 3], inclusive: bool, reverse: bool) {
    let ([outer, length, inner], len) = (shape, shape.iter().product());
    let scanner = Scanner::<T>::new(&gpu.context, Op::LogSumExp).unwrap();
    for kind in 0..5 {
        let (input, initial) = (terms::<T>(kind, len), (kind == 0).then(|| T::from_f64(1.5)));
        let (data, total) = (gpu.guarded(&input), gpu.guarded(&[T::from_f64(77.0)]));
        let start = if inclusive { Scanner::inclusive } else { Scanner::exclusive };
        let scan = start(&scanner, data.slice()).when(reverse, Scan::reverse);
        let scan = initial.into_iter().fold(scan, Scan::initial);
        let scan =
            if length == len { scan.total(total.slice()) } else { scan.axis(outer, length, inner) };
        run_on_garbage!(gpu, scan).unwrap();
        let output = data.read();
        for mut line in live_lines(shape, len) {
            if reverse {
                line.reverse();
            }
            let first =
                |terms: usize| exact(line[..terms].iter().map(|&at| input[at]).chain(initial));
            for place in (0..length).step_by(length.div_ceil(40)).chain([1, length - 1]) {
                let (result, exact) = (output[line[place]], first(place + usize::from(inclusive)));
                assert!(
                    is_close(result, exact),
                    "{gpu}, {shape:?}, {kind}, {place}: {result:?}, not {exact}"
                );
            }
            assert!(
                length < len || is_close(total.read()[0], first(len)),
                "{gpu}, {shape:?}, {kind}"
            );
        }
    }
}

#[test]
fn scans_of_every_shape() {
    check_scan::<f32>(tuned(), [1, 20_001, 1], true, false);
    check_scan::<f32>(portable(), [1, 300, 1], false, true);
    check_scan::<f32>(portable(), [30, 500, 1], false, false);
    check_scan::<f32>(portable(), [2, 3000, 3], true, false);
    check_scan::<F16>(portable(), [1, 100, 41], true, true);
}

#[test]
fn scans_of_f64() {
    check_scan::<f64>(tuned(), [1, 9001, 1], true, false);
}

#[test]
fn a_map_gives_the_terms() {
    let (gpu, lines, input) = (portable(), Lines::axis([5, 100, 1]), Vec::from_iter(0..500u32));
    let scanner = Scanner::<f32>::new(&gpu.context, Op::LogSumExp).unwrap();
    let halves = scanner.map::<u32>("fn map(x: u32) -> f32 { return f32(x) / 2; }").unwrap();
    lines.check_by(
        gpu,
        &input,
        |on| run_lines!(gpu, lines, on, halves.reduce(on.input, on.output)),
        |line, result| {
            let exact = exact(line.iter().map(|&at| at as f32 / 2.0));
            if is_close(result, exact) { result } else { exact as f32 }
        },
    );
}

#[test]
fn integers_are_refused() {
    let error = Scanner::<i64>::new(&portable().context, Op::LogSumExp).unwrap_err();
    assert!(error.to_string().starts_with("`op`: log-sum-exp gives floats"), "{error}");
}
