//! The voxel grid around a cloud. It turns a point into the key and the term that the GPU works on, and a sum of
//! terms back into a centroid.

use std::array::from_fn;

use anyhow::{Result, ensure};

/// An occupied cell of the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cell {
    /// The mean of the cell's points.
    pub(crate) centroid: [f64; 3],
    /// The number of points in the cell.
    pub(crate) points: u32,
}

/// The box of cells that covers a cloud. A point lies in the cell `floor(position / size)`. The host computes this
/// in `f64`, because a GPU's division is not exact and could put a point on the wrong side of a cell's wall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    /// The side of a cell.
    pub(crate) size: f64,
    /// The lower corner of the cloud's bounding box.
    pub(crate) lower: [f64; 3],
    /// The longest side of the cloud's bounding box, or 1 if all the points coincide.
    pub(crate) extent: f64,
    /// The number of cells along each axis.
    shape: [u64; 3],
}

impl Grid {
    /// The largest cloud that the demo takes. A cell's points are counted in an `f32`, which is exact up to 2^24.
    pub(crate) const MAX_POINTS: usize = 16_000_000;

    /// Makes the grid around `points`, with cells of side `size`. The default size is a power of two that gives the
    /// cloud's longest side 32 to 64 cells.
    pub(crate) fn around(points: &[[f64; 3]], size: Option<f64>) -> Result<Self> {
        let (n, max) = (points.len(), Self::MAX_POINTS);
        ensure!((1..=max).contains(&n), "the cloud has {n} points, but the demo takes 1 to {max}");
        let (lower, upper) = bounding_box(points.iter().copied());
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

    /// Returns a point's sort key: the index of its cell in the grid, with z changing fastest.
    pub(crate) fn key(&self, point: [f64; 3]) -> u64 {
        (0..3).fold(0, |key, axis| {
            let index = (point[axis] / self.size).floor() - (self.lower[axis] / self.size).floor();
            key * self.shape[axis] + index as u64
        })
    }

    /// Returns how many low bits are enough for every key, so that the sort can skip the others.
    pub(crate) fn key_bits(&self) -> u32 {
        self.shape.iter().product::<u64>().ilog2() + 1
    }

    /// Returns the term that a point adds to its cell's sum: its position, and a count of one. The position is
    /// relative to the bounding box, so that a cloud far from the origin keeps its precision in `f32`.
    pub(crate) fn term(&self, point: [f64; 3]) -> [f32; 4] {
        let [x, y, z] = from_fn(|axis| ((point[axis] - self.lower[axis]) / self.extent) as f32);
        [x, y, z, 1.0]
    }

    /// Converts the sum of a cell's terms to its centroid and its number of points.
    pub(crate) fn cell(&self, sum: [f32; 4]) -> Cell {
        let mean = |axis: usize| f64::from(sum[axis]) / f64::from(sum[3]);
        Cell {
            centroid: from_fn(|axis| self.lower[axis] + mean(axis) * self.extent),
            points: sum[3] as u32,
        }
    }
}

/// Returns the lower and the upper corner of the box around `points`.
pub(crate) fn bounding_box(points: impl Iterator<Item = [f64; 3]>) -> ([f64; 3], [f64; 3]) {
    points.fold(([f64::MAX; 3], [f64::MIN; 3]), |(lower, upper), point| {
        (from_fn(|axis| lower[axis].min(point[axis])), from_fn(|axis| upper[axis].max(point[axis])))
    })
}
