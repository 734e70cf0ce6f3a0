//! Draws tokens from a batch of logits.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use upsweep_examples::tokens::{BATCH, distance, frequencies, probabilities, zipf_logits};
use upsweep_examples::{OutputFolder, chart, exit, gpu};
use upsweep_top_k::Sampling;

const VOCABULARY: usize = 2000;
const PLOTTED: usize = 40;

/// Draws tokens from a batch of logits, and plots how often each came beside its exact probability.
#[derive(Parser)]
#[command(bin_name = "cargo xtask example tokens")]
struct Options {
    /// Divides the logits; 0 always draws the likeliest token
    #[arg(long, default_value_t = 1.0)]
    temperature: f32,
    /// Keep this many tokens; 0 keeps all
    #[arg(long, default_value_t = 50)]
    top_k: u32,
    /// Keep the fewest tokens that have this probability together
    #[arg(long, default_value_t = 0.9)]
    top_p: f32,
    /// Keep the tokens that are this many times as likely as the likeliest
    #[arg(long, default_value_t = 0.0)]
    min_p: f32,
    /// The batches to draw, of 64 tokens each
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
    let (logits, how) = (zipf_logits(VOCABULARY), Sampling { temperature, top_k, top_p, min_p });
    let (drawn, exact) =
        (frequencies(&gpu::open()?, &logits, how, steps)?, probabilities(&logits, how));
    println!("draws {}\ndistance {:.4}", steps as usize * BATCH, distance(&drawn, &exact));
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
    exit(run(Options::parse()))
}
