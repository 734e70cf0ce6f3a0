//! The sampler's workload, which draws a token from each row of normally distributed logits. Rounding can move a draw
//! to a neighbouring token, so the check accepts a small set of tokens for each row.

use anyhow::ensure;
use rayon::prelude::*;
use upsweep_top_k::{NO_TOKEN, Sampler, Sampling};

use super::ranked;
use crate::Operand::{Checked, Input};
use crate::inputs::{normal, random, words};
use crate::workload::{Size, Workload, planned};

const TOP_P: f32 = 0.9;
/// How far a draw may lie from the exact one, as a probability. It is this wide because PyTorch, whose results are
/// checked too, sums in `f32`.
const TOLERANCE: f64 = 2e-5;

pub(super) fn top_p(size: Size, width: usize) -> Workload {
    let (logits, width) = (words(size.len, normal), width.min(size.len));
    let rows = size.len / width;
    let randoms = words(rows, |row| random(2, row));
    let mut allowed: Vec<_> = logits[..size.live]
        .par_chunks(width)
        .zip(&randoms)
        .map(|(row, &random)| allowed_tokens(row, random))
        .collect();
    allowed.resize(rows, vec![NO_TOKEN]);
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
    let settings: [u32; 4] = bytemuck::cast(Sampling { top_p: TOP_P, ..Default::default() });
    let tokens = Checked { size: 4 * rows as u64, check: Box::new(check) };
    let operands = vec![Input(logits), Input(settings.repeat(rows)), Input(randoms), tokens];
    let workload = Workload::new("sample_top_p", operands, move |on| {
        let sampler = Sampler::<f32>::new(on.context)?;
        planned!(
            on,
            sampler.sample(on.words[0], on.elements(1, 4), on.words[2], on.words[3]).rows(width)
        )
    });
    Workload { width, ..workload }
}

/// Returns the tokens of `row` that lie within the tolerance of the exact draw for the word `random`.
fn allowed_tokens(row: &[u32], random: u32) -> Vec<u32> {
    let order = ranked(row, row.len());
    let masses: Vec<f64> =
        order.iter().map(|&token| f64::from(f32::from_bits(row[token as usize])).exp()).collect();
    let running_masses = upsweep_testkit::prefixes(&masses, 0.0, |a, b| a + b).split_off(1);
    let total = running_masses[row.len() - 1];
    let rank = |mass: f64| running_masses.partition_point(|&it| it < mass).min(row.len() - 1);
    let wanted = running_masses[rank(f64::from(TOP_P) * total)] * f64::from(random) / 2f64.powi(32);
    order[rank(wanted - TOLERANCE * total)..=rank(wanted + TOLERANCE * total)].to_vec()
}
