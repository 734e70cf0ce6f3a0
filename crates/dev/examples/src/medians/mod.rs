//! The mean and the median of each row, in one kernel of the example's own that loads, reduces and
//! sorts with workgroup collectives.

use anyhow::{Result, ensure};
use upsweep_workgroup::{Collectives, Operator};

use crate::gpu::{Checked, Gpu, Kernel};

/// Four readings to each of a workgroup's threads.
pub const LONGEST_ROW: usize = 4 * Kernel::THREADS;

/// `[mean, median]` of each run of `length` readings. Of two middle ones, the median is the higher.
pub fn summarise(gpu: &Gpu, readings: &[f32], length: usize) -> Result<Vec<[f32; 2]>> {
    ensure!((1..=LONGEST_ROW).contains(&length), "a row has 1 to {LONGEST_ROW} readings");
    let shader = Collectives::new(&gpu.context, Kernel::THREADS as u32)
        .load("row", "f32", 4, "readings[index]")
        .reduce("sum", Operator::sum("f32"), 4)
        .sort("order", "f32", 4)
        .shader(include_str!("medians.wgsl"))?;

    let rows = readings.len() / length;
    let (readings, summaries) =
        (gpu.upload(&readings[..rows * length])?, gpu.zeros::<[f32; 2]>(rows)?);
    let kernel = gpu.kernel(&shader, "summarise", &[(0, &readings), (1, &summaries)]);
    gpu.finish(|encoder| {
        kernel.record_in(
            &mut encoder.begin_compute_pass(&Default::default()),
            rows * Kernel::THREADS,
        );
    })?;
    gpu.first(&summaries, rows)
}

/// Whole numbers from a sensor that stands at about 20 and now and then spikes.
pub fn noisy_readings(len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..len)
        .map(|_| f32::from(rng.u8(15..=25)) + if rng.u8(..20) == 0 { 500.0 } else { 0.0 })
        .collect()
}

/// Whether the CPU finds the same. A GPU's division may be off by a few rounding steps.
pub fn agrees(readings: &[f32], length: usize, summaries: &[[f32; 2]]) -> bool {
    let is_right = |(row, &[mean, median]): (&[f32], &[f32; 2])| {
        let mut row = row.to_vec();
        row.sort_by(f32::total_cmp);
        let exact = row.iter().sum::<f32>() / length as f32;
        median == row[length / 2] && (mean - exact).abs() <= 1e-6 * exact.abs()
    };
    summaries.len() == readings.len() / length
        && readings.chunks(length).zip(summaries).all(is_right)
}
