//! The broad phase of a physics engine: in each step, it rebuilds a BVH over moving boxes and lists those that overlap.
//!
//! ```sh
//! cargo run --example collide -- [--boxes N] [--steps N]
//! ```
//!
//! Start with `world.rs`, which is the GPU's work. `cpu.rs` checks the result.

#[path = "../common"]
mod common {
    pub(crate) mod cli;
    pub(crate) mod gpu;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
mod cpu;
#[cfg(test)]
mod tests;
mod world;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};

use crate::common::cli::exit_code;
use crate::common::gpu;
use crate::cpu::pairs_on_cpu;
use crate::world::{World, random_bodies};

/// Moves boxes in a room, finds the overlapping pairs in each step, and checks the last step on the CPU.
#[derive(Parser)]
struct Options {
    /// The number of boxes
    #[arg(long, value_name = "N", default_value_t = 50_000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    boxes: u32,
    /// The number of steps
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    steps: u32,
}

fn run(Options { boxes, steps }: Options) -> Result<()> {
    let gpu = gpu::open()?;
    println!("boxes {boxes}");
    let mut world = World::new(&gpu, &random_bodies(boxes as usize))?;
    for step in 1..=steps {
        println!("step {step} pairs {}", world.step()?);
    }
    let (bodies, mut pairs) = world.read()?;
    pairs.sort_unstable();
    ensure!(pairs == pairs_on_cpu(&bodies), "the GPU and the CPU disagree");
    println!("the CPU agrees");
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
