//! The cases of log-sum-exp. Its results depend on the device's exponential, so they are checked within a tolerance.

use anyhow::ensure;
use rayon::prelude::*;
use upsweep_scan::{Op, Scanner};

use crate::Depth::Smoke;
use crate::Operand::{Checked, Input};
use crate::inputs::{normal, words};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Operand};

const TOLERANCE: f64 = 1e-5;

pub(super) fn cases() -> Vec<Case> {
    let timed = [1024, 1 << 17].map(|width| {
        let case = Case::new(format!("logsumexp_rows_{width}"), move |size| rows(size, width));
        Case { shortest: width, ..case.timed(&[22, 26], &["torch"]) }
    });
    let tested = Case::new("logsumexp_of_rows", |size| rows(size, 300)).tested(Smoke).at(30_000);
    timed.into_iter().chain([tested]).collect()
}

/// Returns the log-sum-exp of floats that are given as bits, and are small enough not to overflow.
pub(crate) fn log_sum_exp(terms: &[u32]) -> f64 {
    terms.iter().map(|&it| f64::from(f32::from_bits(it)).exp()).sum::<f64>().ln()
}

/// Returns an output of `f32`, each of which must be close to one of its `allowed` values.
pub(crate) fn close_to(allowed: Vec<Vec<f64>>) -> Operand {
    let size = 4 * allowed.len() as u64;
    let check = move |bytes: &[u8]| {
        let results = bytes.chunks(4).map(|it| f64::from(bytemuck::pod_read_unaligned::<f32>(it)));
        for (at, (result, allowed)) in results.zip(&allowed).enumerate() {
            let is_close =
                allowed.iter().any(|&it| it == result || (it - result).abs() < TOLERANCE);
            ensure!(is_close, "wrong result: element {at} is {result}, not one of {allowed:?}");
        }
        Ok(())
    };
    Checked { size, check: Box::new(check) }
}

fn rows(size: Size, width: usize) -> Workload {
    let input = words(size.len, normal);
    let mut totals: Vec<_> =
        input[..size.live].par_chunks(width).map(|row| vec![log_sum_exp(row)]).collect();
    totals.resize(size.len / width, vec![f64::NEG_INFINITY]);
    let workload = Workload::new("logsumexp", vec![Input(input), close_to(totals)], move |on| {
        let scanner = Scanner::<f32>::new(on.context, Op::LogSumExp)?;
        planned!(on, scanner.reduce(on.words[0], on.words[1]).rows(width))
    });
    Workload { width, ..workload }
}
