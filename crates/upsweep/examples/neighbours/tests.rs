//! Checks the simulation against the CPU, and against a small case with a known answer.

use crate::common::test_devices::{both_paths, tuned};
use crate::cpu::step_on_cpu;
use crate::simulation::{Particle, random_particles, simulate};

#[test]
fn two_steps_in_one_pass_match_two_on_the_cpu() {
    let particles = random_particles(10_000);
    let once = step_on_cpu(&particles);
    let twice = step_on_cpu(&once);
    assert!(once != twice);
    for gpu in both_paths() {
        let moved = simulate(gpu, &particles).unwrap();
        assert_eq!(moved.len(), twice.len());
        for (index, (moved, expected)) in moved.iter().zip(&twice).enumerate() {
            assert_eq!(moved, expected, "particle {index} on the {} path", gpu.context().path());
        }
    }
}

#[test]
fn a_pair_across_a_cell_wall_moves_apart() {
    let at = |x, neighbours| Particle { position: [x, 0, 0], neighbours };
    let moved = simulate(tuned(), &[at(1064, 0), at(9000, 0), at(1000, 0)]).unwrap();
    // The pair starts 64 apart, so each moves by 64 / 8. It is then 80 apart, so each moves by 80 / 8.
    assert_eq!(moved, [at(1064 + 8 + 10, 1), at(9000, 0), at(1000 - 8 - 10, 1)]);
}
