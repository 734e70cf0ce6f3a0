//! A particle simulation in which each step pushes every particle away from its neighbours. A step first rebuilds a
//! grid, so that a particle has to search only the 27 cells around it:
//!
//! 1. A transform writes the index of each particle's cell.
//! 2. An argsort sorts the cell indices, and gives the order of the particles.
//! 3. A gather copies the particles into that order, so that the particles of a cell lie together.
//! 4. `key_ranges` finds where each cell's particles start and end.
//! 5. The kernel `push_apart` visits the cells around each particle, and moves the particle.
//!
//! A sequence makes one plan of these, and owns the arrays between them. Positions are integers, so that the CPU can
//! check the result exactly.

use std::mem::offset_of;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use upsweep::{Gpu, Kernel, Sequence, Sorter, Transformer};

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
/// The transform from a position to its sort key, in WGSL.
const FIND_CELL: &str =
    "fn transform(position: vec3i) -> u32 { return cell_index(position / RADIUS); }";

/// A particle, with the same layout as in `push_apart.wgsl`.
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
    let grid = format!(
        "const RADIUS = {RADIUS}; const AXIS_BITS = {AXIS_BITS}u;\n{}",
        include_str!("grid.wgsl")
    );
    let find_cell = Transformer::<[i32; 3], u32>::new(gpu, &format!("{grid}{FIND_CELL}"))?;
    let wgsl = format!("const DAMPING = {DAMPING};\n{grid}{}", include_str!("push_apart.wgsl"));
    let push_apart = Kernel::new(gpu, &wgsl, "push_apart")?;
    let sorter = Sorter::<u32, Particle>::new(gpu)?;

    let mut step = Sequence::new(gpu);
    let (cells, order, sorted) = (step.array(n), step.array::<u32>(n), step.array(n));
    let ranges = step.array(1 << (3 * AXIS_BITS));
    step.add(find_cell.transform(particles.field(offset_of!(Particle, position)), &cells))?;
    // An argsort normally leaves its keys as they are. `key_ranges` needs them sorted, so `output` writes the sorted
    // keys back over the input.
    step.add(sorter.argsort(&cells, &order).output(&cells).bits(0..3 * AXIS_BITS))?;
    step.add(sorter.gather(&particles, &order, &sorted))?;
    step.add(sorter.key_ranges(&cells, &ranges))?;
    let dispatch = push_apart.threads(n).bind("particles", &particles).bind("order", &order);
    step.add(dispatch.bind("sorted", &sorted).bind("ranges", &ranges))?;

    let plan = step.plan()?;
    (0..STEPS).for_each(|_| gpu.run(&plan));
    Ok(gpu.read_blocking(&particles)?)
}
