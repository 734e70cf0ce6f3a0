//! The GPU's part of the demo, which is a reduction by key made of three primitives.
//!
//! The host gives each point a key, which identifies its cell, and a term `[x, y, z, 1]`. Then, in one submit:
//!
//! 1. A radix sort orders the terms by key, so the points of a cell become one run of equal keys.
//! 2. A scan numbers the runs 0, 1, 2 and so on, and counts them. These numbers leave out the empty cells.
//! 3. ScatterND adds each term to its cell's row of `sums`.
//!
//! A row then holds the sum of a cell's positions and its number of points, whose quotient is the centroid.

use std::time::{Duration, Instant};

use anyhow::Result;
use upsweep::{Compactor, Gpu, Reduction, Scatterer, Slice, Sorter, Tensor};

use crate::common::gpu::{read_first, submit_and_wait};
use crate::grid::{Cell, Grid};

/// The result of thinning a cloud, and the time that it took.
pub(crate) struct Thinned {
    /// The occupied cells, in the order of their keys.
    pub(crate) cells: Vec<Cell>,
    /// The time to compile the kernels and make the plans. An application pays this once.
    pub(crate) planning: Duration,
    /// The time from the start of recording until the GPU had finished.
    pub(crate) running: Duration,
}

/// Finds the centroid of each occupied cell. All of `points` must lie in `grid`.
pub(crate) fn thin(gpu: &Gpu, grid: &Grid, points: &[[f64; 3]]) -> Result<Thinned> {
    let n = points.len();
    let keys = gpu.upload(&points.iter().map(|&point| grid.key(point)).collect::<Vec<_>>())?;
    let terms = gpu.upload(&points.iter().map(|&point| grid.term(point)).collect::<Vec<_>>())?;
    let cell_numbers = gpu.zeros::<u32>(n)?;
    let cell_count = gpu.zeros::<u32>(1)?;
    // Only the GPU will know the number of cells, so there is room for the worst case: a cell for each point.
    let sums = gpu.zeros::<[f32; 4]>(n)?;

    let start = Instant::now();
    let sort = Sorter::<u64, [f32; 4]>::new(gpu)?
        .pairs(keys.slice(), terms.slice())
        .bits(0..grid.key_bits())
        .plan()?;
    let number_cells = Compactor::<u64>::new(gpu)?
        .run_numbers(keys.slice(), cell_numbers.slice(), cell_count.slice())
        .plan()?;
    // The scatter's elements are single floats, so it sees `sums` and `terms` as tensors of n rows and 4 columns.
    let sum_cells = Scatterer::<f32>::new(gpu)?
        .scatter(
            Tensor::new(Slice::new(sums.buffer(), 4 * n), &[n, 4]),
            Tensor::<u32>::new(cell_numbers.slice(), &[n, 1]),
            Tensor::new(Slice::new(terms.buffer(), 4 * n), &[n, 4]),
        )
        .reduction(Reduction::Add)
        .plan()?;
    let planning = start.elapsed();

    // An empty submit lets the uploads finish before the timing starts.
    submit_and_wait(gpu, |_| ())?;
    let start = Instant::now();
    submit_and_wait(gpu, |encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        sort.record_in(&mut pass);
        number_cells.record_in(&mut pass);
        sum_cells.record_in(&mut pass);
    })?;
    let running = start.elapsed();

    let count = gpu.read_blocking(&cell_count)?[0] as usize;
    let cells = read_first(gpu, &sums, count)?.into_iter().map(|sum| grid.cell(sum)).collect();
    Ok(Thinned { cells, planning, running })
}
