//! One step of the simulation on the CPU, to check the GPU's result. It uses no grid, so it cannot repeat a mistake
//! in the grid's logic.

use std::array::from_fn;

use crate::simulation::{DAMPING, MAX_COORDINATE, Particle, RADIUS};

/// Returns the particles after one step. The candidates for a particle's neighbours are those within `RADIUS` along
/// x, which a binary search finds in a list that is sorted by x.
pub(crate) fn step_on_cpu(particles: &[Particle]) -> Vec<Particle> {
    let mut by_x: Vec<_> = particles.iter().map(|particle| particle.position).collect();
    by_x.sort_unstable();
    let step = |&Particle { position, .. }: &Particle| {
        let [start, end] =
            [-RADIUS, RADIUS].map(|reach| by_x.partition_point(|it| it[0] < position[0] + reach));
        let (mut push, mut within_reach) = ([0; 3], 0);
        for other in &by_x[start..end] {
            let [x, y, z] =
                [position[0] - other[0], position[1] - other[1], position[2] - other[2]];
            if y.abs() < RADIUS && x * x + y * y + z * z < RADIUS * RADIUS {
                push = [push[0] + x, push[1] + y, push[2] + z];
                within_reach += 1;
            }
        }
        let position =
            from_fn(|axis| (position[axis] + push[axis] / DAMPING).clamp(0, MAX_COORDINATE));
        // The particle is within its own reach, but is not its own neighbour.
        Particle { position, neighbours: within_reach - 1 }
    };
    particles.iter().map(step).collect()
}
