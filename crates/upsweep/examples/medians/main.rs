//! Finds the mean and the median of each row of a table, in one kernel that is built from workgroup collectives.
//!
//! ```sh
//! cargo run --example medians
//! ```
//!
//! The other examples record Upsweep's own kernels. This example writes its own kernel, `medians.wgsl`, and asks
//! `Collectives` for the WGSL of the three functions that the kernel calls: a load, a reduction and a sort.

#[path = "../common"]
mod common {
    pub(crate) mod cli;
    pub(crate) mod gpu;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep::workgroup::Operator;
use upsweep::{Collectives, Gpu};

use crate::common::cli::exit_code;
use crate::common::gpu::{self, Kernel, submit_and_wait};

/// The workgroup size of the kernel in `medians.wgsl`.
const THREADS: u32 = 256;
/// The number of readings that each thread holds. `medians.wgsl` has the same number.
const ITEMS_PER_THREAD: u32 = 4;
/// The length of the longest row that one workgroup can hold.
const LONGEST_ROW: usize = (THREADS * ITEMS_PER_THREAD) as usize;

/// Returns `[mean, median]` for each row of `length` readings. If `length` is even, the median is the higher of the
/// two middle readings.
fn summarise(gpu: &Gpu, readings: &[f32], length: usize) -> Result<Vec<[f32; 2]>> {
    ensure!((1..=LONGEST_ROW).contains(&length), "a row must have 1 to {LONGEST_ROW} readings");
    // The first argument of each collective is the prefix of its WGSL functions, so the kernel can call
    // `row_blocked`, `sum_total` and `order_ascending`.
    let shader = Collectives::new(gpu, THREADS)
        .load("row", "f32", ITEMS_PER_THREAD, "readings[index]")
        .reduce("sum", Operator::sum("f32"), ITEMS_PER_THREAD)
        .sort("order", "f32", ITEMS_PER_THREAD)
        .shader(include_str!("medians.wgsl"))?;

    let rows = readings.len() / length;
    let readings = gpu.upload(&readings[..rows * length])?;
    let summaries = gpu.zeros::<[f32; 2]>(rows)?;
    let kernel =
        Kernel::new(gpu, &shader, "summarise", &[(0, readings.buffer()), (1, summaries.buffer())])?;
    submit_and_wait(gpu, |encoder| {
        kernel.dispatch(&mut encoder.begin_compute_pass(&Default::default()), rows);
    })?;
    Ok(gpu.read_blocking(&summaries)?)
}

/// Simulates a sensor that reads whole numbers around 20, with a spike of 500 in about one reading of 20. The spikes
/// move the mean a long way, but hardly move the median.
fn noisy_readings(len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..len)
        .map(|_| f32::from(rng.u8(15..=25)) + if rng.u8(..20) == 0 { 500.0 } else { 0.0 })
        .collect()
}

/// Returns whether the CPU finds the same `summaries`. A mean may differ slightly, because a GPU's division can be
/// off by a few units in the last place.
fn cpu_agrees(readings: &[f32], length: usize, summaries: &[[f32; 2]]) -> bool {
    let is_right = |(row, &[mean, median]): (&[f32], &[f32; 2])| {
        let mut row = row.to_vec();
        row.sort_by(f32::total_cmp);
        let exact = row.iter().sum::<f32>() / length as f32;
        median == row[length / 2] && (mean - exact).abs() <= 1e-6 * exact.abs()
    };
    summaries.len() == readings.len() / length
        && readings.chunks(length).zip(summaries).all(is_right)
}

/// Finds the mean and the median of rows of noisy readings in one kernel, and checks them on the CPU.
#[derive(Parser)]
struct Options {}

fn run(_: Options) -> Result<()> {
    let (rows, length) = (200, 999);
    let readings = noisy_readings(rows * length);
    let summaries = summarise(&gpu::open()?, &readings, length)?;
    ensure!(cpu_agrees(&readings, length, &summaries), "the GPU and the CPU disagree");
    let [mean, median] = summaries[0];
    println!(
        "rows {rows}\nthe first has a mean of {mean:.1} and a median of {median}\nthe CPU agrees"
    );
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
