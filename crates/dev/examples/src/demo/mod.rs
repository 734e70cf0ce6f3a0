//! Thins a point cloud to one point for each occupied cell of a voxel grid: sort by cell, scan to
//! number the cells, and scatter to sum each cell's points, all in one submit.

mod check;
mod cloud;
mod grid;
mod render;

use std::time::{Duration, Instant};

use anyhow::Result;
pub use check::{Cell, compare, thin_on_cpu};
pub use cloud::knot;
pub use grid::Grid;
pub use render::before_and_after;
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Compactor, Slice};
use upsweep_scatter_nd::{Reduction, Scatterer, Tensor};

use crate::gpu::{Checked, Gpu};

/// The occupied cells in the order of their keys, and the time that they took.
pub struct Thinned {
    /// The cells.
    pub cells: Vec<Cell>,
    /// Compiling and planning, which a program does once.
    pub planning: Duration,
    /// From recording until the GPU is done.
    pub running: Duration,
}

/// Thins `points`, which lie in `grid`.
pub fn thin(gpu: &Gpu, grid: &Grid, points: &[[f64; 3]]) -> Result<Thinned> {
    let n = points.len();
    let keys = gpu.upload(&points.iter().map(|&point| grid.key(point)).collect::<Vec<_>>())?;
    let terms = gpu.upload(&points.iter().map(|&point| grid.term(point)).collect::<Vec<_>>())?;
    let cell_numbers = gpu.zeros::<u32>(n)?;
    let cell_count = gpu.zeros::<u32>(1)?;
    let sums = gpu.zeros::<[f32; 4]>(n)?;

    let start = Instant::now();
    let sort = Sorter::<u64, [f32; 4]>::new(&gpu.context)?
        .pairs(Slice::new(&keys, n), Slice::new(&terms, n))
        .bits(0..grid.key_bits())
        .plan()?;
    let number_cells = Compactor::<u64>::new(&gpu.context)?
        .run_numbers(Slice::new(&keys, n), Slice::new(&cell_numbers, n), Slice::new(&cell_count, 1))
        .plan()?;
    let sum_cells = Scatterer::<f32>::new(&gpu.context)?
        .scatter(
            Tensor::new(Slice::new(&sums, 4 * n), &[n, 4]),
            Tensor::<u32>::new(Slice::new(&cell_numbers, n), &[n, 1]),
            Tensor::new(Slice::new(&terms, 4 * n), &[n, 4]),
        )
        .reduction(Reduction::Add)
        .plan()?;
    let planning = start.elapsed();

    // Lets the uploads finish outside the timing.
    gpu.finish(|_| ())?;
    let start = Instant::now();
    gpu.finish(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        sort.record_in(&mut pass);
        number_cells.record_in(&mut pass);
        sum_cells.record_in(&mut pass);
    })?;
    let running = start.elapsed();

    let count = gpu.first::<u32>(&cell_count, 1)?[0];
    let cells = gpu.first(&sums, count as usize)?.into_iter().map(|sum| grid.cell(sum)).collect();
    Ok(Thinned { cells, planning, running })
}
