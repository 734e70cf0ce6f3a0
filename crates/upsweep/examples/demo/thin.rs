//! The GPU's part of the demo, which is a reduction by key made of three primitives.
//!
//! The host gives each point a key, which identifies its cell, and a term `[x, y, z, 1]`. Then, in one plan:
//!
//! 1. A radix sort orders the terms by key, so the points of a cell become one run of equal keys.
//! 2. A scan numbers the runs 0, 1, 2 and so on, and counts them. These numbers leave out the empty cells.
//! 3. ScatterND adds each term to its cell's row of `sums`.
//!
//! A row then holds the sum of a cell's positions and its number of points, whose quotient is the centroid.

use std::time::{Duration, Instant};

use anyhow::Result;
use upsweep::{Array, Compactor, Gpu, Reduction, Scatterer, Sequence, Sorter, Tensor};

use crate::common::gpu::submit_and_wait;
use crate::grid::{Cell, Grid};

/// The result of thinning a cloud, and the time that it took.
pub(crate) struct Thinned {
    /// The occupied cells, in the order of their keys.
    pub(crate) cells: Vec<Cell>,
    /// The time to compile the kernels and make the plan. An application pays this once.
    pub(crate) planning: Duration,
    /// The time from the start of recording until the GPU had finished.
    pub(crate) running: Duration,
}

/// Finds the centroid of each occupied cell. All of `points` must lie in `grid`.
pub(crate) fn thin(gpu: &Gpu, grid: &Grid, points: &[[f64; 3]]) -> Result<Thinned> {
    let n = points.len();
    let keys = gpu.upload(&points.iter().map(|&point| grid.key(point)).collect::<Vec<_>>())?;
    let terms = gpu.upload(&points.iter().map(|&point| grid.term(point)).collect::<Vec<_>>())?;
    // Only the GPU will know the number of cells, so there is room for the worst case: a cell for each point.
    let cell_count = gpu.zeros::<u32>(1)?;
    let sums = gpu.zeros::<[f32; 4]>(n)?.with_count(&cell_count)?;

    let start = Instant::now();
    let mut job = Sequence::new(gpu);
    let cell_numbers = job.array::<u32>(n);
    job.add(Sorter::<u64, [f32; 4]>::new(gpu)?.pairs(&keys, &terms).bits(0..grid.key_bits()))?;
    job.add(Compactor::<u64>::new(gpu)?.run_numbers(&keys, &cell_numbers, &cell_count))?;
    // The scatter's elements are single floats, so it sees `sums` and `terms` as tensors of n rows and 4 columns.
    let (scatterer, floats) = (Scatterer::<f32>::new(gpu)?, [&sums, &terms].map(Array::cast));
    let [rows, updates] = floats.each_ref().map(|floats| Tensor::new(floats, &[n, 4]));
    let cells = Tensor::new(&cell_numbers, &[n, 1]);
    job.add(scatterer.scatter(rows, cells, updates).reduction(Reduction::Add))?;
    let plan = job.plan()?;
    let planning = start.elapsed();

    // An empty submit lets the uploads finish before the timing starts.
    submit_and_wait(gpu, |_| ())?;
    let start = Instant::now();
    submit_and_wait(gpu, |encoder| plan.record(encoder))?;
    let running = start.elapsed();

    let cells = gpu.read_blocking(&sums)?.into_iter().map(|sum| grid.cell(sum)).collect();
    Ok(Thinned { cells, planning, running })
}
