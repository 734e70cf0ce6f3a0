//! Tests floats of 16 and 64 bits, and the sign of a sum of zeros.

use std::fmt::Debug;

use bytemuck::{Pod, cast};
use half::{bf16, f16};
use proptest::prelude::*;
use upsweep_scan::{Bf16, F16, Number, Op, Reduce, Scan, Scanner};
use upsweep_testkit::{
    Gpu, Maybe, Rng, assert_same, bits_of, both_paths, portable, proptest_config, random_words,
    run_on_garbage, tuned,
};

use crate::lines::{Cut, Lines, any_lines, run_lines};
use crate::reference::{Options, with_small_tiles};

/// Returns whole numbers whose sums are exact in `f32`, but soon need rounding in 16 bits.
fn terms(seed: u64, len: usize) -> Vec<f32> {
    random_words(seed, len).iter().map(|word| (word % 9) as f32 - 2.0).collect()
}

/// Checks that the GPU widens and rounds `T` as the host does. `H` is the host's type for `T`.
fn converts_as_the_host_does<T: Number, H: Pod + Debug>(narrow: fn(f32) -> H, widen: fn(H) -> f32) {
    let gpu = tuned();
    let halves: Vec<H> = (0..=u16::MAX).map(cast).collect();
    let (lines, highest) =
        (Lines::axis([halves.len(), 1, 1]), Scanner::<u32>::new(&gpu.context, Op::Max).unwrap());
    let bits = highest.map::<T>("fn map(x: f32) -> u32 { return bitcast<u32>(x); }").unwrap();
    lines.check(
        gpu,
        &halves,
        |on| run_lines!(gpu, lines, on, bits.reduce(on.input, on.output)),
        |line| widen(halves[line[0]]),
    );

    // Rounding is tested at each 16-bit value, at each point halfway between two, and one step to either side of those.
    let near = |&half: &H| [0, 0x1000, 0x8000].map(|up| widen(half).to_bits().wrapping_add(up));
    let singles = halves
        .iter()
        .flat_map(near)
        .flat_map(|bits| [bits.wrapping_sub(1), bits, bits.wrapping_add(1)]);
    let ties = (0..2048).map(|steps| (steps as f32 / (1 << 25) as f32).to_bits());
    let singles: Vec<_> = singles.chain(ties).chain(random_words(1, 10_000)).collect();
    let (lines, highest) =
        (Lines::axis([singles.len(), 1, 1]), Scanner::<T>::new(&gpu.context, Op::Max).unwrap());
    let rounded = highest.map::<u32>("fn map(x: u32) -> f32 { return bitcast<f32>(x); }").unwrap();
    lines.check(
        gpu,
        &singles,
        |on| run_lines!(gpu, lines, on, rounded.reduce(on.input, on.output)),
        |line| narrow(f32::from_bits(singles[line[0]])),
    );

    let (nothing, total) = (gpu.guarded::<H>(&[]), gpu.guarded(&halves[..1]));
    for initial in
        [1, 0x3ff, 0x400, 0x8000, 0xc123, 0x7bff, 0x7c00, 0xfc00, 0x7f80].map(|it| halves[it])
    {
        run_on_garbage!(gpu, highest.reduce(nothing.slice(), total.slice()).initial(cast(initial)))
            .unwrap();
        assert_eq!(format!("{:?}", total.read()), format!("{:?}", [initial]));
    }
}

#[test]
fn every_f16_is_read_exactly_and_results_round_to_even() {
    converts_as_the_host_does::<F16, _>(f16::from_f32, f16::to_f32);
}

#[test]
fn every_bf16_is_read_exactly_and_results_round_to_even() {
    converts_as_the_host_does::<Bf16, _>(bf16::from_f32, bf16::to_f32);
}

/// Checks an inclusive sum in place. The last live element may share its word with one that is not.
fn check_f16_scan(gpu: &Gpu, [outer, length, inner]: [usize; 3], count: usize) {
    let mut sums = terms(1, outer * length * inner);
    let rounded = |sums: &[f32]| Vec::from_iter(sums.iter().map(|&it| f16::from_f32(it)));
    let (data, total) = (gpu.guarded(&rounded(&sums)), gpu.guarded(&[f16::ONE]));
    for index in (0..count).filter(|index| index / inner % length > 0) {
        sums[index] += sums[index - inner];
    }
    let scanner = Scanner::<F16>::new(&gpu.context, Op::Sum).unwrap();
    let scan = scanner.inclusive(data.slice()).count(count as u32);
    let is_whole = outer * inner == 1;
    run_on_garbage!(
        gpu,
        if is_whole { scan.total(total.slice()) } else { scan.axis(outer, length, inner) }
    )
    .unwrap();
    assert_same(&data.read(), &rounded(&sums), format!("{gpu}, {outer} x {length} x {inner}"));
    assert_eq!(total.read(), [if is_whole { f16::from_f32(sums[count - 1]) } else { f16::ONE }]);
}

#[test]
fn f16_scans_round_once_and_spare_the_other_half_of_a_word() {
    let gpu = with_small_tiles(tuned());
    check_f16_scan(&gpu, [1, 20_001, 1], 19_999);
    let gpu = with_small_tiles(
        &portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 8192),
    );
    for shape in [[1, 20_001, 1], [3, 2001, 3], [3, 101, 33]] {
        check_f16_scan(&gpu, shape, shape.iter().product::<usize>() - 2);
    }
}

proptest! {
    #![proptest_config(proptest_config!(24))]

    #[test]
    fn bf16_sums_of_lines(lines in any_lines(), initial: Option<i8>) {
        let (gpu, terms) = (&with_small_tiles(portable()), terms(lines.seed, lines.len));
        let input: Vec<_> = terms.iter().map(|&it| bf16::from_f32(it)).collect();
        let scanner = Scanner::<Bf16>::new(&gpu.context, Op::Sum).unwrap();
        let start = initial.map(|it| cast(bf16::from(it)));
        lines.check(
            gpu,
            &input,
            |on| run_lines!(gpu, lines, on, scanner.reduce(on.input, on.output).maybe(start, Reduce::initial)),
            |line| bf16::from_f32(line.iter().fold(initial.unwrap_or(0).into(), |sum: f32, &at| sum + terms[at])),
        );
    }
}

#[test]
fn f64_arithmetic_is_the_hosts() {
    let (gpu, mut rng) = (portable(), Rng::with_seed(3));
    let special = [0.0, -0.0, 5e-324, f64::MAX, f64::INFINITY, -f64::INFINITY, f64::NAN];
    let number = |_| match rng.u8(..4) {
        0 => special[rng.usize(..special.len())],
        1 => f64::from_bits(rng.u64(..)),
        _ => rng.f64() - 0.5,
    };
    let (input, lines): (Vec<_>, _) =
        ((0..20_000).map(number).collect(), Lines::axis([10_000, 2, 1]));
    let lower = |a: f64, b: f64| {
        if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
    };
    let add: fn(f64, f64) -> f64 = |a, b| a + b;
    let operators = [(Op::Sum, add), (Op::Product, |a, b| a * b), (Op::Min, lower)];
    for (op, combine) in operators {
        let scanner = Scanner::<f64>::new(&gpu.context, op).unwrap();
        lines.check(
            gpu,
            &input,
            |on| run_lines!(gpu, lines, on, scanner.reduce(on.input, on.output)),
            |line| combine(input[line[0]], input[line[1]]),
        );
    }
}

#[test]
fn an_f64_scan_keeps_what_an_f32_would_lose() {
    let input: Vec<_> = random_words(1, 9000).iter().map(|&word| f64::from(word) / 8.0).collect();
    for gpu in both_paths() {
        let scanner = Scanner::<f64>::new(&gpu.context, Op::Sum).unwrap();
        let subject =
            crate::reference::Subject { gpu, scanner, identity: 0.0, combine: |a, b| a + b };
        subject.check(&input, &Default::default());
        subject.check(
            &input,
            &Options { axis: Some([90, 100, 1]), in_place: true, ..Default::default() },
        );
        subject.check_reduce(&input, None, 8999);
        // A late tile is recomputed by another workgroup.
        let gpu = &gpu.with_stalls(3).0;
        let scanner = Scanner::<f64>::new(&gpu.context, Op::Sum).unwrap();
        crate::reference::Subject { gpu, scanner, ..subject }.check(&input, &Default::default());
    }
}

#[test]
fn f64_sums_by_key() {
    let (gpu, lines) = (portable(), Lines::new(Cut::Keys, 9000));
    let input: Vec<_> = random_words(2, 9000).iter().map(|&word| f64::from(word) / 8.0).collect();
    let scanner = Scanner::<f64>::new(&gpu.context, Op::Sum).unwrap();
    lines.check(
        gpu,
        &input,
        |on| run_lines!(gpu, lines, on, scanner.reduce(on.input, on.output)),
        |line| line.iter().map(|&at| input[at]).sum::<f64>(),
    );
}

#[test]
fn a_sum_of_negative_zeros_is_negative_but_an_empty_sum_is_positive() {
    let spelled = |sums: Vec<f32>| format!("{sums:?}");
    for gpu in both_paths().map(with_small_tiles) {
        let scanner = Scanner::<f32>::new(&gpu.context, Op::Sum).unwrap();
        for (len, rows) in [(3, None), (1000, None), (1000, Some(500))] {
            let mut input = vec![-0f32; len];
            input[len - 1] = 2.0;
            let (data, sums) = (gpu.guarded(&input), gpu.guarded(&vec![1f32; len]));
            run_on_garbage!(
                gpu,
                scanner.inclusive(data.slice()).output(sums.slice()).maybe(rows, Scan::rows)
            )
            .unwrap();
            assert_eq!(spelled(sums.read()), spelled(input));
            run_on_garbage!(gpu, scanner.exclusive(data.slice()).output(sums.slice())).unwrap();
            assert_eq!(spelled(sums.read()), spelled(vec![0.0; len]));
        }
    }
    let gpu = &with_small_tiles(tuned());
    let scanner = Scanner::<f32>::new(&gpu.context, Op::Sum).unwrap();
    for cut in [Cut::Whole, Cut::Axis([2, 10_000, 1]), Cut::Offsets, Cut::Keys] {
        for count in [0, 1, 9000] {
            let lines = Lines { count, ..Lines::new(cut, 20_000) };
            let sum = |line: &[usize]| if line.is_empty() { 0f32 } else { -0.0 };
            lines.check(
                gpu,
                &[-0f32; 20_000],
                |on| run_lines!(gpu, lines, on, scanner.reduce(on.input, on.output)),
                sum,
            );
        }
    }
}

/// The lengths cover each case: lines of 2 lie within one thread's items, and the longest cross tiles or are row groups
/// of their own.
fn check_exclusive_zeros<T: Number + upsweep_testkit::Number>(
    gpu: &Gpu,
    lengths: &[(usize, usize)],
) {
    let scanner = Scanner::<T>::new(&gpu.context, Op::Sum).unwrap();
    for &(len, line) in lengths {
        let data = gpu.guarded(&vec![T::from_f64(-0.0); len]);
        let of_each = |word: fn(usize, usize) -> usize| {
            gpu.guarded(&Vec::from_iter((0..len).map(|at| word(at, line) as u32)))
        };
        let (keys, heads) =
            (of_each(|at, line| at / line), of_each(|at, line| (at % line == 0).into()));
        let offsets = gpu.guarded(&Vec::from_iter((0..=len as u32).step_by(line)));
        let scan = || scanner.exclusive(data.slice());
        let mut scans = vec![
            ("rows", scan().rows(line)),
            ("reversed rows", scan().rows(line).reverse()),
            ("segments", scan().segments(offsets.slice())),
            ("heads", scan().heads(heads.slice())),
            ("by_key", scan().by_key::<u32>(keys.slice())),
        ];
        for inner in [2, 100].into_iter().filter(|inner| len % (line * inner) == 0) {
            scans.push(("axis", scan().axis(len / line / inner, line, inner)));
        }
        for (name, scan) in scans {
            let sums = gpu.guarded(&vec![T::from_f64(1.0); len]);
            run_on_garbage!(gpu, scan.output(sums.slice())).unwrap();
            assert_same(&bits_of(&sums.read()), &vec![0; len], format!("{gpu}, {name} of {line}"));
        }
    }
}

#[test]
fn exclusive_sums_of_negative_zeros_are_positive_in_every_kind_of_line() {
    let paths = both_paths().map(with_small_tiles);
    for gpu in &paths {
        check_exclusive_zeros::<f32>(gpu, &[(4, 2), (2000, 5), (20_000, 5000)]);
    }
    check_exclusive_zeros::<F16>(&paths[0], &[(2000, 5)]);
    check_exclusive_zeros::<f64>(&paths[1], &[(2000, 5)]);
}
