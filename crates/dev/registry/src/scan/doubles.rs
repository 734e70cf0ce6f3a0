//! The cases of `f64`, whose arithmetic is emulated on most devices and is the hardware's on some.

use anyhow::ensure;
use bytemuck::{pod_collect_to_vec, pod_read_unaligned};
use upsweep_scan::{Op, Scanner};
use upsweep_testkit::prefixes;

use crate::Case;
use crate::Depth::Smoke;
use crate::Operand::{Checked, Input, Output};
use crate::inputs::random;
use crate::workload::{Size, Workload, planned};

pub(super) fn cases() -> Vec<Case> {
    let rows = Case::new("scan_f64_rows_32", |size| scan(size, 32)).timed(&[24], &["copy"]);
    let cases = [
        Case::new("scan_f64", |size| scan(size, size.len)).timed(&[24], &["copy"]).tested(Smoke),
        Case { shortest: 32, ..rows },
        Case::new("reduce_f64", sum).timed(&[24], &[]).tested(Smoke),
        Case::new("sums_of_f64_pairs", |size| pairs(size, Op::Sum)).tested(Smoke),
        Case::new("products_of_f64_pairs", |size| pairs(size, Op::Product)).tested(Smoke),
    ];
    cases.map(|case| Case { largest_operand: Box::new(|n| 8 * n), ..case }).into()
}

/// Returns numbers of both signs whose sums are exact in any order, but would not be in `f32`.
fn terms(len: usize) -> Vec<f64> {
    (0..len).map(|index| f64::from(random(0, index) as i32 >> 4) / 1024.0).collect()
}

/// Scans each row of `length` elements.
fn scan(size: Size, length: usize) -> Workload {
    let input = terms(size.len);
    let scan_row = |row: &[f64]| prefixes(row, 0.0, |a, b| a + b).into_iter().take(row.len());
    let sums: Vec<_> = input[..size.live].chunks(length).flat_map(scan_row).collect();
    let output = size.output(pod_collect_to_vec(&sums), 2);
    Workload::new("scan_f64", vec![Input(pod_collect_to_vec(&input)), output], move |on| {
        let scanner = Scanner::<f64>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.elements(0, 2)).rows(length).output(on.elements(1, 2)))
    })
}

fn sum(size: Size) -> Workload {
    let input = terms(size.len);
    let total = input[..size.live].iter().fold(0.0, |a, b| a + b);
    let operands = vec![Input(pod_collect_to_vec(&input)), Output(pod_collect_to_vec(&[total]))];
    Workload::new("reduce_f64", operands, |on| {
        let scanner = Scanner::<f64>::new(on.context, Op::Sum)?;
        planned!(on, scanner.reduce(on.elements(0, 2), on.elements(1, 2)))
    })
}

/// Returns a number that is hard to add or to multiply: a zero, an infinity, a NaN, or one that is near the
/// subnormals, near 1 or near overflow.
fn awkward(index: usize) -> f64 {
    let special = [0.0, 5e-324, f64::MIN_POSITIVE, 1.0, f64::MAX, f64::INFINITY, f64::NAN];
    let [kind, high, low] = [0, 1, 2].map(|stream| u64::from(random(stream, index)));
    let field = [0, 1, 1023, 1023, 2046][kind as usize / 8 % 5] ^ (kind >> 26) >> (kind >> 23 & 7);
    let magnitude = match kind % 4 {
        0 => special[low as usize % special.len()].to_bits(),
        _ => field.min(2046) << 52 | (high << 32 | low) >> 12,
    };
    f64::from_bits(kind >> 2 << 63 | magnitude)
}

/// Combines pairs of awkward numbers, each of which must give the CPU's bits, or a NaN where the CPU does.
fn pairs(size: Size, op: Op) -> Workload {
    let input: Vec<_> = (0..size.len / 2 * 2).map(awkward).collect();
    let (empty, combine): (_, fn(f64, f64) -> f64) =
        if op == Op::Sum { (0.0, |a, b| a + b) } else { (1.0, |a, b| a * b) };
    let live = input[..size.live.min(input.len())].chunks(2);
    let mut expected: Vec<_> = live.filter_map(|it| it.iter().copied().reduce(combine)).collect();
    expected.resize(input.len() / 2, empty);
    let results = Checked {
        size: 8 * expected.len() as u64,
        check: Box::new(move |bytes| {
            for (pair, (bytes, right)) in bytes.chunks(8).zip(&expected).enumerate() {
                let got: f64 = pod_read_unaligned(bytes);
                let is_right = got.to_bits() == right.to_bits() || (got.is_nan() && right.is_nan());
                ensure!(is_right, "pair {pair} gave {got:e}, and not {right:e}");
            }
            Ok(())
        }),
    };
    Workload::new("f64_pairs", vec![Input(pod_collect_to_vec(&input)), results], move |on| {
        let scanner = Scanner::<f64>::new(on.context, op)?;
        planned!(on, scanner.reduce(on.elements(0, 2), on.elements(1, 2)).rows(2))
    })
}
