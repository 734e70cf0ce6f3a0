//! A particle simulation in which each step pushes every particle away from its neighbours. A step first rebuilds a
//! grid, so that a particle has to search only the 27 cells around it:
//!
//! 1. The kernel `find_cells` writes the index of each particle's cell.
//! 2. An argsort sorts the cell indices, and gives the order of the particles.
//! 3. A gather copies the particles into that order, so that the particles of a cell lie together.
//! 4. `key_ranges` finds where each cell's particles start and end.
//! 5. The kernel `push_apart` visits the cells around each particle, and moves the particle.
//!
//! The plans are made once, and recorded for every step, all in one compute pass. Positions are integers, so that
//! the CPU can check the result exactly.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use upsweep::{Gpu, Sorter};

use crate::common::gpu::{Kernel, submit_and_wait};

/// The number of steps that [`simulate`] runs.
pub(crate) const STEPS: usize = 2;
/// Two particles are neighbours if they are closer than this distance, which is also the side of a cell.
pub(crate) const RADIUS: i32 = 1024;
/// The grid has 2^AXIS_BITS cells along each axis.
const AXIS_BITS: u32 = 5;
/// The largest coordinate inside the grid. The smallest is 0.
pub(crate) const MAX_COORDINATE: i32 = (RADIUS << AXIS_BITS) - 1;
/// A particle moves by the sum of its offsets from its neighbours, divided by this number.
pub(crate) const DAMPING: i32 = 8;
/// The workgroup size of both kernels in `step.wgsl`.
const THREADS: usize = 256;

/// A particle, with the same layout as in `step.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Particle {
    pub(crate) position: [i32; 3],
    /// The number of neighbours that pushed the particle in the last step.
    pub(crate) neighbours: u32,
}

/// Returns `n` particles that are denser towards one corner of the grid. Every run gets the same particles.
pub(crate) fn random_particles(n: usize) -> Vec<Particle> {
    let mut rng = Rng::with_seed(1);
    let mut coordinate = |()| rng.i32(0..=MAX_COORDINATE).min(rng.i32(0..=MAX_COORDINATE));
    (0..n).map(|_| Particle { position: [(); 3].map(&mut coordinate), neighbours: 0 }).collect()
}

/// Returns the particles after [`STEPS`] steps, in their original order.
pub(crate) fn simulate(gpu: &Gpu, particles: &[Particle]) -> Result<Vec<Particle>> {
    let n = particles.len();
    let particles = gpu.upload(particles)?;
    let cells = gpu.zeros::<u32>(n)?;
    let order = gpu.zeros::<u32>(n)?;
    let sorted = gpu.zeros::<Particle>(n)?;
    let ranges = gpu.zeros::<[u32; 2]>(1 << (3 * AXIS_BITS))?;

    let sorter = Sorter::<u32, Particle>::new(gpu)?;
    // An argsort normally leaves its keys as they are. `key_ranges` needs them sorted, so `output` writes the sorted
    // keys back over the input.
    let sort = sorter
        .argsort(cells.slice(), order.slice())
        .output(cells.slice())
        .bits(0..3 * AXIS_BITS)
        .plan()?;
    let gather = sorter.gather(particles.slice(), order.slice(), sorted.slice()).plan()?;
    let find_ranges = sorter.key_ranges(cells.slice(), ranges.slice()).plan()?;

    let wgsl = format!(
        "const RADIUS = {RADIUS}; const AXIS_BITS = {AXIS_BITS}u; const DAMPING = {DAMPING};\n{}",
        include_str!("step.wgsl")
    );
    let find_cells =
        Kernel::new(gpu, &wgsl, "find_cells", &[(0, particles.buffer()), (1, cells.buffer())])?;
    let push_apart = Kernel::new(
        gpu,
        &wgsl,
        "push_apart",
        &[(0, particles.buffer()), (2, order.buffer()), (3, sorted.buffer()), (4, ranges.buffer())],
    )?;

    submit_and_wait(gpu, |encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for _ in 0..STEPS {
            find_cells.dispatch(&mut pass, n.div_ceil(THREADS));
            sort.record_in(&mut pass);
            gather.record_in(&mut pass);
            find_ranges.record_in(&mut pass);
            push_apart.dispatch(&mut pass, n.div_ceil(THREADS));
        }
    })?;
    Ok(gpu.read_blocking(&particles)?)
}
