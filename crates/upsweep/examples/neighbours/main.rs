//! Finds each particle's neighbours through a uniform grid, as a fluid or a flocking simulation does.
//!
//! ```sh
//! cargo run --example neighbours
//! ```
//!
//! Start with `simulation.rs`, which is the GPU's work, and its kernel in `push_apart.wgsl`. `cpu.rs` checks the
//! result.

#[path = "../common"]
mod common {
    pub(crate) mod cli;
    pub(crate) mod gpu;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
mod cpu;
mod simulation;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::common::cli::exit_code;
use crate::common::gpu;
use crate::cpu::step_on_cpu;
use crate::simulation::{STEPS, random_particles, simulate};

/// Runs two steps of a particle simulation in one compute pass, and checks them on the CPU.
#[derive(Parser)]
struct Options {}

fn run(_: Options) -> Result<()> {
    let (gpu, particles) = (gpu::open()?, random_particles(50_000));
    println!("particles {}\nsteps {STEPS}", particles.len());
    let moved = simulate(&gpu, &particles)?;
    let expected = (0..STEPS).fold(particles, |particles, _| step_on_cpu(&particles));
    ensure!(moved == expected, "the GPU and the CPU disagree");
    let neighbours: u32 = moved.iter().map(|particle| particle.neighbours).sum();
    println!("pairs of neighbours {}\nthe CPU agrees", neighbours / 2);
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
