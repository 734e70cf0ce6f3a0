//! Thins a cloud on the CPU, to check the GPU's result.

use std::array::from_fn;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::grid::Cell;

/// Returns the occupied cells of side `size`, ordered by x, then y, then z. The keys of `Grid` give the same order.
pub(crate) fn thin_on_cpu(points: &[[f64; 3]], size: f64) -> Vec<Cell> {
    let mut cells = BTreeMap::<[i64; 3], Cell>::new();
    for point in points {
        let cell = cells.entry(point.map(|it| (it / size).floor() as i64)).or_default();
        cell.points += 1;
        let (mean, count) = (cell.centroid, f64::from(cell.points));
        cell.centroid = from_fn(|axis| mean[axis] + (point[axis] - mean[axis]) / count);
    }
    cells.into_values().collect()
}

/// Fails unless both lists have the same cells. The counts must be equal. The centroids may differ by the rounding
/// error of the GPU's `f32` sums, which grows with the cloud's `extent` and with the number of points in the cell.
pub(crate) fn compare(gpu: &[Cell], cpu: &[Cell], extent: f64) -> Result<()> {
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
