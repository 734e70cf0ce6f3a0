//! Draws from rows of normal logits.

use anyhow::ensure;
use rayon::prelude::*;
use upsweep_top_k::{NO_TOKEN, Sampler, Sampling};

use super::ranked;
use crate::Operand::{Input, Judged};
use crate::inputs::{normal, random, words};
use crate::job::{Job, Size, planned};

const TOP_P: f32 = 0.9;
/// How far, in probability, a draw may lie from its place. PyTorch's sums are `f32`.
const TOLERANCE: f64 = 2e-5;

pub(super) fn top_p(size: Size, width: usize) -> Job {
    let (logits, width) = (words(size.len, normal), width.min(size.len));
    let rows = size.len / width;
    let randoms = words(rows, |row| random(2, row));
    let mut allowed: Vec<_> = logits[..size.live]
        .par_chunks(width)
        .zip(&randoms)
        .map(|(row, &random)| near(row, random))
        .collect();
    allowed.resize(rows, vec![NO_TOKEN]);
    let judge = move |bytes: &[u8]| {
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
    let tokens = Judged { size: 4 * rows as u64, judge: Box::new(judge) };
    let operands = vec![Input(logits), Input(settings.repeat(rows)), Input(randoms), tokens];
    let job = Job::new("sample_top_p", operands, move |on| {
        let sampler = Sampler::<f32>::new(on.context)?;
        planned!(
            on,
            sampler.sample(on.words[0], on.elements(1, 4), on.words[2], on.words[3]).rows(width)
        )
    });
    Job { width, ..job }
}

/// The tokens that lie within the tolerance of the draw.
fn near(row: &[u32], random: u32) -> Vec<u32> {
    let order = ranked(row, row.len());
    let masses: Vec<f64> =
        order.iter().map(|&token| f64::from(f32::from_bits(row[token as usize])).exp()).collect();
    let through = upsweep_testkit::prefixes(&masses, 0.0, |a, b| a + b).split_off(1);
    let total = through[row.len() - 1];
    let rank = |mass: f64| through.partition_point(|&it| it < mass).min(row.len() - 1);
    let wanted = through[rank(f64::from(TOP_P) * total)] * f64::from(random) / 2f64.powi(32);
    order[rank(wanted - TOLERANCE * total)..=rank(wanted + TOLERANCE * total)].to_vec()
}
