//! The same job on the CPU.

use std::array::from_fn;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};

/// An occupied cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// The mean of its points.
    pub centroid: [f64; 3],
    /// How many it has.
    pub points: u32,
}

/// The occupied cells, ordered by x, then y, then z.
pub fn thin_on_cpu(points: &[[f64; 3]], size: f64) -> Vec<Cell> {
    let mut cells = BTreeMap::<[i64; 3], Cell>::new();
    for point in points {
        let cell = cells.entry(point.map(|it| (it / size).floor() as i64)).or_default();
        cell.points += 1;
        let (mean, count) = (cell.centroid, f64::from(cell.points));
        cell.centroid = from_fn(|axis| mean[axis] + (point[axis] - mean[axis]) / count);
    }
    cells.into_values().collect()
}

/// Counts must be equal, and centroids within the rounding of `f32` sums over a cloud of `extent`.
pub fn compare(gpu: &[Cell], cpu: &[Cell], extent: f64) -> Result<()> {
    ensure!(gpu.len() == cpu.len(), "the GPU found {} cells, the CPU {}", gpu.len(), cpu.len());
    for (index, (gpu, cpu)) in gpu.iter().zip(cpu).enumerate() {
        let is_close = |(gpu, cpu): (f64, f64), terms: f64| {
            (gpu - cpu).abs()
                <= terms * (extent * f64::from(f32::EPSILON) + cpu.abs() * f64::EPSILON)
        };
        let mut pairs = gpu.centroid.into_iter().zip(cpu.centroid);
        ensure!(
            gpu.points == cpu.points && pairs.all(|pair| is_close(pair, cpu.points.into())),
            "cell {index} is {gpu:?} on the GPU, but {cpu:?} on the CPU"
        );
    }
    Ok(())
}
