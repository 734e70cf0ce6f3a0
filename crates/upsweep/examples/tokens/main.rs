//! Samples tokens from a batch of logits, step by step as a language model does, and counts how often each is drawn.
//!
//! ```sh
//! cargo run --example tokens -- [--temperature T] [--top-k K] [--top-p P] [--min-p P] [--steps N]
//! ```
//!
//! [`decode`] is the GPU's work. It joins three operations into one plan, which runs once for each step:
//!
//! 1. `Sampler` draws a token from each row of logits, and gives its log-probability. The seed advances by itself.
//! 2. A histogram adds the drawn tokens to the counts of the earlier steps.
//! 3. A second histogram adds up their log-probabilities in the same way.
//!
//! `cpu.rs` computes the exact distribution, which the program plots beside the counts.

#[path = "../common"]
mod common {
    pub(crate) mod chart;
    pub(crate) mod cli;
    pub(crate) mod gpu;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
mod cpu;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use upsweep::{Binner, Bins, Gpu, Sampler, Sampling, Seed, Sequence};

use crate::common::chart;
use crate::common::cli::{OutputFolder, exit_code};
use crate::common::gpu::{self, submit_and_wait};
use crate::cpu::{distance, probabilities};

/// The number of rows in a batch. Each step draws one token from each row.
const BATCH: usize = 64;
/// The number of logits in a row.
const VOCABULARY: usize = 2000;
/// The number of tokens that the chart shows.
const PLOTTED: usize = 40;
/// The distance between rows of logits is a multiple of this, as a model pads its vocabulary for its matrix products.
const PADDING: usize = 128;

/// What the draws of all steps come to.
struct Draws {
    /// Each token's share of the draws.
    shares: Vec<f64>,
    /// The mean log-probability of a drawn token.
    log_probability: f64,
}

/// Draws `steps` batches in which every row holds `logits`.
fn decode(gpu: &Gpu, logits: &[f32], sampling: Sampling, steps: u32) -> Result<Draws> {
    let (vocabulary, mut row) = (logits.len(), logits.to_vec());
    row.resize(vocabulary.next_multiple_of(PADDING), 0.0);
    let batch = gpu.upload(&row.repeat(BATCH))?;
    let (counts, sums) = (gpu.zeros::<u32>(vocabulary)?, gpu.zeros::<f32>(vocabulary)?);

    let (sampler, binner) = (Sampler::<f32>::new(gpu)?, Binner::<u32>::new(gpu)?);
    let mut step = Sequence::new(gpu);
    let (tokens, log_probabilities) = (step.array::<u32>(BATCH), step.array::<f32>(BATCH));
    let draw = sampler.sample(&batch, sampling, Seed::fixed(1), &tokens).rows(vocabulary);
    step.add(draw.row_stride(row.len()).log_probabilities(&log_probabilities))?;
    let bins = || Bins::ByValue(vocabulary as u32);
    step.add(binner.histogram(&tokens, bins(), &counts).accumulate())?;
    step.add(binner.histogram(&tokens, bins(), &sums).weights(&log_probabilities).accumulate())?;
    let step = step.plan()?;

    // Nothing is uploaded between the steps. A real model would write new logits from the tokens.
    for _ in 0..steps {
        submit_and_wait(gpu, |encoder| step.record(encoder))?;
    }
    let draws = f64::from(steps) * BATCH as f64;
    Ok(Draws {
        shares: gpu.read_blocking(&counts)?.into_iter().map(|it| f64::from(it) / draws).collect(),
        log_probability: gpu.read_blocking(&sums)?.into_iter().map(f64::from).sum::<f64>() / draws,
    })
}

/// Returns logits that follow Zipf's law, with the likeliest token first. Every seventh token is masked out with a
/// logit of minus infinity.
fn zipf_logits(vocabulary: usize) -> Vec<f32> {
    let logit = |token: usize| {
        if token % 7 == 6 { f32::NEG_INFINITY } else { -1.5 * (token as f32 + 2.0).ln() }
    };
    (0..vocabulary).map(logit).collect()
}

/// Draws tokens from a batch of logits, and plots how often each was drawn beside its exact probability.
#[derive(Parser)]
struct Options {
    /// The logits are divided by this number; 0 always draws the likeliest token
    #[arg(long, default_value_t = 1.0)]
    temperature: f32,
    /// Keep only this many of the likeliest tokens; 0 keeps all
    #[arg(long, default_value_t = 50)]
    top_k: u32,
    /// Keep only the fewest likeliest tokens whose probabilities add up to this
    #[arg(long, default_value_t = 0.9)]
    top_p: f32,
    /// Keep only the tokens whose probability is at least this fraction of the likeliest token's
    #[arg(long, default_value_t = 0.0)]
    min_p: f32,
    /// The number of batches to draw, of 64 tokens each
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=1_000_000))]
    steps: u32,
    #[command(flatten)]
    folder: OutputFolder,
}

fn run(Options { temperature, top_k, top_p, min_p, steps, folder }: Options) -> Result<()> {
    ensure!((0.0..=f32::MAX).contains(&temperature), "give a finite --temperature of 0 or more");
    ensure!(
        [top_p, min_p].iter().all(|p| (0.0..=1.0).contains(p)),
        "give --top-p and --min-p from 0 to 1"
    );
    let logits = zipf_logits(VOCABULARY);
    let sampling = Sampling { temperature, top_k, top_p, min_p };
    let Draws { shares: drawn, log_probability } = decode(&gpu::open()?, &logits, sampling, steps)?;
    let exact = probabilities(&logits, sampling);
    println!("draws {}\ndistance {:.4}", steps as usize * BATCH, distance(&drawn, &exact));
    println!("perplexity {:.2}", (-log_probability).exp());
    let path = folder.file("tokens.svg")?;
    chart::save_bars(
        &path,
        ["token", "share of the draws"],
        &[("drawn", &drawn[..PLOTTED]), ("exact", &exact[..PLOTTED])],
    )?;
    println!("wrote {}", path.display());
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
