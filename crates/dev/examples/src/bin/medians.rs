//! Summarises rows of readings with workgroup collectives.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep_examples::medians::{agrees, noisy_readings, summarise};
use upsweep_examples::{exit, gpu};

/// Finds the mean and the median of rows of noisy readings in one kernel, and checks them on the CPU.
#[derive(Parser)]
#[command(bin_name = "cargo xtask example medians")]
struct Options {}

fn run(_: Options) -> Result<()> {
    let (rows, length) = (200, 999);
    let readings = noisy_readings(rows * length);
    let summaries = summarise(&gpu::open()?, &readings, length)?;
    ensure!(agrees(&readings, length, &summaries), "the GPU and the CPU disagree");
    let [mean, median] = summaries[0];
    println!(
        "rows {rows}\nthe first has a mean of {mean:.1} and a median of {median}\nthe CPU agrees"
    );
    Ok(())
}

fn main() -> ExitCode {
    exit(run(Options::parse()))
}
