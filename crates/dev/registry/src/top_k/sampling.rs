//! The sampler's workload, which draws a token from each row of normally distributed logits. Rounding can move a draw
//! to a neighbouring token, so the check accepts a small set of tokens for each row.

use anyhow::ensure;
use rayon::prelude::*;
use upsweep_testkit::split_mix;
use upsweep_top_k::{NO_TOKEN, Sampler, Sampling, Seed};

use super::{ALL_FILTERS, ranked};
use crate::Operand;
use crate::Operand::{Checked, InPlace, Input};
use crate::inputs::{normal, random, words};
use crate::scan::log_sums::{close_to, log_sum_exp};
use crate::workload::{Size, Workload, planned};

/// How far a draw may lie from the exact one, as a probability. It is this wide because PyTorch, whose results are
/// checked too, sums in `f32`.
const TOLERANCE: f64 = 2e-5;

pub(super) fn draw(size: Size, width: usize, sampling: Sampling) -> Workload {
    let (logits, width) = (words(size.len, normal), width.min(size.len));
    let rows = size.len / width;
    let randoms = words(rows, |row| random(2, row));
    let mut allowed: Vec<_> = logits[..size.live]
        .par_chunks(width)
        .zip(&randoms)
        .map(|(row, &random)| allowed_tokens(row, sampling, random))
        .collect();
    allowed.resize(rows, vec![NO_TOKEN]);
    let settings: [u32; 4] = bytemuck::cast(sampling);
    let operands =
        vec![Input(logits), Input(settings.repeat(rows)), Input(randoms), one_of(allowed)];
    let workload = Workload::new("sample_top_p", operands, move |on| {
        let sampler = Sampler::<f32>::new(on.context)?;
        planned!(
            on,
            sampler.sample(on.words[0], on.elements(1, 4), on.words[2], on.words[3]).rows(width)
        )
    });
    Workload { width, ..workload }
}

/// A whole decoding step, on rows of `width` logits that lie `stride` apart. It has plain settings and a seed on the
/// GPU, and also writes the log-probabilities.
pub(super) fn step(size: Size, stride: usize, width: usize) -> Workload {
    const SEED: u64 = 7;
    let (logits, rows) = (words(size.len, normal), size.len / stride);
    let mut seed = SEED;
    let mut of_run = split_mix(&mut seed);
    let randoms = Vec::from_iter((0..rows).map(|_| (split_mix(&mut of_run) >> 32) as u32));
    let draw = |(padded, &random): (&[u32], &u32)| {
        let row = &padded[..width.min(padded.len())];
        let (tokens, total) = (allowed_tokens(row, ALL_FILTERS, random), log_sum_exp(row));
        let of = |&token: &u32| f64::from(f32::from_bits(row[token as usize])) - total;
        let log_probabilities = tokens.iter().map(of).collect();
        (tokens, log_probabilities)
    };
    let (mut tokens, mut log_probabilities): (Vec<_>, Vec<_>) =
        logits[..size.live].par_chunks(stride).zip(&randoms).map(draw).unzip();
    tokens.resize(rows, vec![NO_TOKEN]);
    log_probabilities.resize(rows, vec![f64::NEG_INFINITY]);
    let [before, after] = [SEED, seed].map(|it| vec![it as u32, (it >> 32) as u32]);
    let operands =
        vec![Input(logits), InPlace { before, after }, one_of(tokens), close_to(log_probabilities)];
    Workload::new("sample_step", operands, move |on| {
        let sampler = Sampler::<f32>::new(on.context)?;
        let sample =
            sampler.sample(on.words[0], ALL_FILTERS, Seed::gpu(on.elements(1, 2)), on.words[2]);
        planned!(on, sample.rows(width).row_stride(stride).log_probabilities(on.words[3]))
    })
}

/// Returns the output that must have one of the `allowed` tokens for each row.
fn one_of(allowed: Vec<Vec<u32>>) -> Operand {
    let size = 4 * allowed.len() as u64;
    let check = move |bytes: &[u8]| {
        for (row, (token, allowed)) in
            bytes.chunks(4).map(bytemuck::pod_read_unaligned).zip(&allowed).enumerate()
        {
            ensure!(
                allowed.contains(&token),
                "wrong result: row {row} drew {token}, not one of {allowed:?}"
            );
        }
        Ok(())
    };
    Checked { size, check: Box::new(check) }
}

/// Returns the tokens of `row` that lie within the tolerance of the exact draw for the word `random`.
fn allowed_tokens(row: &[u32], sampling: Sampling, random: u32) -> Vec<u32> {
    let order = ranked(row, if sampling.top_k == 0 { row.len() } else { sampling.top_k as usize });
    let logit = |token: u32| f64::from(f32::from_bits(row[token as usize]));
    let mass =
        |&token: &u32| ((logit(token) - logit(order[0])) / f64::from(sampling.temperature)).exp();
    let masses: Vec<f64> = order.iter().map(mass).collect();
    let running_masses = upsweep_testkit::prefixes(&masses, 0.0, |a, b| a + b).split_off(1);
    let total = running_masses[order.len() - 1];
    let rank = |mass: f64| running_masses.partition_point(|&it| it < mass).min(order.len() - 1);
    let last_likely = masses.partition_point(|&it| it >= sampling.min_p.into()) - 1;
    // The nucleus may end at either of two tokens if top-p lies within the tolerance of their boundary.
    let [least, most] = [-TOLERANCE, TOLERANCE].map(|error| {
        let last = rank((f64::from(sampling.top_p) + error) * total).min(last_likely);
        rank(running_masses[last] * f64::from(random) / 2f64.powi(32) + error * total)
    });
    order[least..=most].to_vec()
}
