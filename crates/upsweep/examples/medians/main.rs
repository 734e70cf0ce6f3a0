//! Finds the median, the mean and the trimmed mean of each row of a table.
//!
//! ```sh
//! cargo run --example medians
//! ```
//!
//! `TopK` finds the medians. Upsweep has no trimmed mean, so the example writes its own kernel, `means.wgsl`, and asks
//! `Collectives` for the WGSL of the three functions that the kernel calls: a load, a reduction and a sort. A
//! `Sequence` makes one plan of both.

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
use upsweep::{Collectives, Gpu, Kernel, QuantileMethod, Sequence, TopK};

use crate::common::cli::exit_code;
use crate::common::gpu;

/// The workgroup size of the kernel in `means.wgsl`.
const THREADS: u32 = 256;
/// The number of readings that each thread holds. `means.wgsl` has the same number.
const ITEMS_PER_THREAD: u32 = 4;
/// The length of the longest row that one workgroup can hold.
const LONGEST_ROW: usize = (THREADS * ITEMS_PER_THREAD) as usize;

/// Returns `[median, mean, trimmed mean]` for each row of `length` readings. The trimmed mean leaves out the lowest and
/// the highest tenth.
fn summarise(gpu: &Gpu, readings: &[f32], length: usize) -> Result<Vec<[f32; 3]>> {
    ensure!((1..=LONGEST_ROW).contains(&length), "a row must have 1 to {LONGEST_ROW} readings");
    // The first argument of each collective is the prefix of its WGSL functions, so the kernel can call
    // `row_blocked`, `sum_total` and `order_ascending`.
    let shader = Collectives::new(gpu, THREADS)
        .load("row", "f32", ITEMS_PER_THREAD, "readings[index]")
        .reduce("sum", Operator::sum("f32"), ITEMS_PER_THREAD)
        .sort("order", "f32", ITEMS_PER_THREAD)
        .shader(include_str!("means.wgsl"))?;

    let rows = readings.len() / length;
    let readings = gpu.upload(&readings[..rows * length])?;
    let (medians, means) = (gpu.zeros::<f32>(rows)?, gpu.zeros::<[f32; 2]>(rows)?);
    let (top_k, kernel) = (TopK::<f32>::new(gpu)?, Kernel::new(gpu, &shader, "find_means")?);
    let mut job = Sequence::new(gpu);
    // As in NumPy, the median of an even number of readings is the mean of the middle two.
    job.add(top_k.median(&readings, &medians).rows(length).method(QuantileMethod::Linear))?;
    job.add(
        kernel.workgroups([rows as u32, 1, 1]).bind("readings", &readings).output("means", &means),
    )?;
    gpu.run(&job.plan()?);
    let rows = gpu.read_blocking(&medians)?.into_iter().zip(gpu.read_blocking(&means)?);
    Ok(rows.map(|(median, [mean, trimmed])| [median, mean, trimmed]).collect())
}

/// Simulates a sensor that reads whole numbers around 20, with a spike of 500 in about one reading of 20. The spikes
/// move the mean a long way, but hardly move the median or the trimmed mean.
fn noisy_readings(len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..len)
        .map(|_| f32::from(rng.u8(15..=25)) + if rng.u8(..20) == 0 { 500.0 } else { 0.0 })
        .collect()
}

/// Returns whether the CPU finds the same `summaries`. A mean may differ slightly, because a GPU's division can be
/// off by a few units in the last place.
fn cpu_agrees(readings: &[f32], length: usize, summaries: &[[f32; 3]]) -> bool {
    let is_mean = |mean: f32, of: &[f32]| {
        (mean * of.len() as f32 / of.iter().sum::<f32>() - 1.0).abs() <= 1e-6
    };
    let is_right = |(row, &[median, mean, trimmed]): (&[f32], &[f32; 3])| {
        let mut row = row.to_vec();
        row.sort_by(f32::total_cmp);
        median == row[(length - 1) / 2].midpoint(row[length / 2])
            && is_mean(mean, &row)
            && is_mean(trimmed, &row[length / 10..length - length / 10])
    };
    summaries.len() == readings.len() / length
        && readings.chunks(length).zip(summaries).all(is_right)
}

/// Finds the median and two means of each row of noisy readings, and checks them on the CPU.
#[derive(Parser)]
struct Options {}

fn run(_: Options) -> Result<()> {
    let (rows, length) = (200, 1000);
    let readings = noisy_readings(rows * length);
    let summaries = summarise(&gpu::open()?, &readings, length)?;
    ensure!(cpu_agrees(&readings, length, &summaries), "the GPU and the CPU disagree");
    let [median, mean, trimmed] = summaries[0];
    println!("rows {rows}");
    println!(
        "the first has a median of {median}, a mean of {mean:.1} and a trimmed mean of {trimmed:.1}"
    );
    println!("the CPU agrees");
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
