//! Finds particles' neighbours through a grid, twice in one compute pass.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep_examples::exit;
use upsweep_examples::gpu;
use upsweep_examples::neighbours::{STEPS, scattered, simulate, step_on_cpu};

/// Runs two steps of a particle simulation in one compute pass, and checks them on the CPU.
#[derive(Parser)]
#[command(bin_name = "cargo xtask example neighbours")]
struct Options {}

fn run(_: Options) -> Result<()> {
    let (gpu, particles) = (gpu::open()?, scattered(50_000));
    println!("particles {}\nsteps {STEPS}", particles.len());
    let moved = simulate(&gpu, &particles)?;
    let expected = (0..STEPS).fold(particles, |particles, _| step_on_cpu(&particles));
    ensure!(moved == expected, "the GPU and the CPU disagree");
    let neighbours: u32 = moved.iter().map(|particle| particle.neighbours).sum();
    println!("pairs of neighbours {}\nthe CPU agrees", neighbours / 2);
    Ok(())
}

fn main() -> ExitCode {
    exit(run(Options::parse()))
}
