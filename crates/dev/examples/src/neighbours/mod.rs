//! Two steps of a particle simulation in one compute pass. Each builds a grid with a sort, a gather
//! and a table of key ranges, and then pushes every particle away from its neighbours.
//!
//! Positions are integers, so that the CPU can check every bit.

mod check;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
pub use check::step_on_cpu;
use fastrand::Rng;
use upsweep_radix_sort::{Slice, Sorter};

use crate::gpu::{Checked, Gpu};

/// Steps in the pass.
pub const STEPS: usize = 2;
/// Particles closer than this are neighbours. It is also the side of a cell.
const RADIUS: i32 = 1024;
/// The grid has 2^AXIS_BITS cells along each axis.
const AXIS_BITS: u32 = 5;
/// Coordinates run from 0 to this.
const EDGE: i32 = (RADIUS << AXIS_BITS) - 1;
/// A particle moves by its summed offsets from its neighbours, over this.
const DAMPING: i32 = 8;

/// A particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    /// Where it is.
    pub position: [i32; 3],
    /// How many neighbours pushed it in the last step.
    pub neighbours: u32,
}

/// `n` seeded particles, which crowd towards one corner.
pub fn scattered(n: usize) -> Vec<Particle> {
    let mut rng = Rng::with_seed(1);
    let mut coordinate = |()| rng.i32(0..=EDGE).min(rng.i32(0..=EDGE));
    (0..n).map(|_| Particle { position: [(); 3].map(&mut coordinate), neighbours: 0 }).collect()
}

/// The particles after [`STEPS`] steps, in the same order.
pub fn simulate(gpu: &Gpu, particles: &[Particle]) -> Result<Vec<Particle>> {
    let (n, cell_count) = (particles.len(), 1 << (3 * AXIS_BITS));
    let particles = gpu.upload(particles)?;
    let (cells, order) = (gpu.zeros::<u32>(n)?, gpu.zeros::<u32>(n)?);
    let sorted = gpu.zeros::<Particle>(n)?;
    let ranges = gpu.zeros::<[u32; 2]>(cell_count)?;

    let all = |buffer| Slice::new(buffer, n);
    let sorter = Sorter::<u32, Particle>::new(&gpu.context)?;
    let build_grid = [
        sorter
            .argsort(all(&cells), all(&order))
            .output(all(&cells))
            .bits(0..3 * AXIS_BITS)
            .plan()?,
        sorter.gather(all(&particles), all(&order), all(&sorted)).plan()?,
        sorter.key_ranges(all(&cells), Slice::new(&ranges, cell_count)).plan()?,
    ];
    let wgsl = format!(
        "const RADIUS = {RADIUS}; const AXIS_BITS = {AXIS_BITS}u; const DAMPING = {DAMPING};\n{}",
        include_str!("step.wgsl")
    );
    let find_cells = gpu.kernel(&wgsl, "find_cells", &[(0, &particles), (1, &cells)]);
    let push_apart = gpu.kernel(
        &wgsl,
        "push_apart",
        &[(0, &particles), (2, &order), (3, &sorted), (4, &ranges)],
    );

    gpu.finish(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for _ in 0..STEPS {
            find_cells.record_in(&mut pass, n);
            build_grid.iter().for_each(|plan| plan.record_in(&mut pass));
            push_apart.record_in(&mut pass, n);
        }
    })?;
    gpu.first(&particles, n)
}
