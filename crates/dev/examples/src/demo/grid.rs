//! The voxel grid around a cloud, and a point's form on the GPU.

use std::array::from_fn;

use anyhow::{Result, ensure};

use super::Cell;

/// The cells `floor(position / size)` that a cloud may occupy. They are worked out in `f64` while
/// the points are packed for the upload, since a GPU's division may round a point into the wrong one.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The side of a cell.
    pub size: f64,
    /// The cloud's lower corner.
    pub lower: [f64; 3],
    /// The cloud's longest side, or 1 for a single spot.
    pub extent: f64,
    /// Cells along each axis.
    shape: [u64; 3],
}

impl Grid {
    /// A cell's points are counted in an `f32`, and one row of workgroups flags them.
    pub const MAX_POINTS: usize = 16_000_000;

    /// The grid around `points`. The default size is a power of two that gives the longest side 32
    /// to 64 cells.
    pub fn around(points: &[[f64; 3]], size: Option<f64>) -> Result<Self> {
        let (n, most) = (points.len(), Self::MAX_POINTS);
        ensure!(
            (1..=most).contains(&n),
            "the cloud has {n} points, but the demo takes 1 to {most}"
        );
        let (lower, upper) = corners(points.iter().copied());
        let longest = (0..3).map(|axis| upper[axis] - lower[axis]).fold(0.0, f64::max);
        let extent = if longest > 0.0 { longest } else { 1.0 };
        let size = size.unwrap_or_else(|| (extent / 64.0).log2().ceil().exp2());
        ensure!(size > 0.0 && size.is_finite(), "the cell size is {size}: use a positive number");
        let shape =
            from_fn(|axis| (upper[axis] / size).floor() - (lower[axis] / size).floor() + 1.0);
        // Past 2^53 an `f64` no longer tells neighbouring cells apart.
        let is_exact = lower.iter().chain(&upper).all(|it| (it / size).abs() < 2f64.powi(52));
        ensure!(
            is_exact && shape.iter().product::<f64>() <= 2f64.powi(63),
            "a cell size of {size:e} gives this cloud more cells than a key can number: use a larger one"
        );
        Ok(Self { size, lower, extent, shape: shape.map(|cells| cells as u64) })
    }

    /// The number of a point's cell, with z changing fastest.
    pub(super) fn key(&self, point: [f64; 3]) -> u64 {
        (0..3).fold(0, |key, axis| {
            let index = (point[axis] / self.size).floor() - (self.lower[axis] / self.size).floor();
            key * self.shape[axis] + index as u64
        })
    }

    /// The bits that keys use, so that the sort can leave out the rest.
    pub(super) fn key_bits(&self) -> u32 {
        self.shape.iter().product::<u64>().ilog2() + 1
    }

    /// What a point adds to its cell's sum: its place within the cloud, which keeps the precision of
    /// a cloud far from the origin, and a count of one.
    pub(super) fn term(&self, point: [f64; 3]) -> [f32; 4] {
        let [x, y, z] = from_fn(|axis| ((point[axis] - self.lower[axis]) / self.extent) as f32);
        [x, y, z, 1.0]
    }

    /// The cell with this sum of terms.
    pub(super) fn cell(&self, sum: [f32; 4]) -> Cell {
        let mean = |axis: usize| f64::from(sum[axis]) / f64::from(sum[3]);
        Cell {
            centroid: from_fn(|axis| self.lower[axis] + mean(axis) * self.extent),
            points: sum[3] as u32,
        }
    }
}

/// The lower and the upper corner of the box around `points`.
pub(super) fn corners(points: impl Iterator<Item = [f64; 3]>) -> ([f64; 3], [f64; 3]) {
    points.fold(([f64::MAX; 3], [f64::MIN; 3]), |(lower, upper), point| {
        (from_fn(|axis| lower[axis].min(point[axis])), from_fn(|axis| upper[axis].max(point[axis])))
    })
}
