//! The particle grid.

use upsweep_examples::neighbours::{Particle, scattered, simulate, step_on_cpu};
use upsweep_testkit::assert_same;

use upsweep_testkit::both_paths;

#[test]
fn two_steps_in_one_pass_match_two_on_the_cpu() {
    let particles = scattered(10_000);
    let once = step_on_cpu(&particles);
    let twice = step_on_cpu(&once);
    assert!(once != twice);
    for gpu in both_paths() {
        assert_same(&simulate(gpu, &particles).unwrap(), &twice, gpu);
    }
}

#[test]
fn a_pair_across_a_cell_wall_moves_apart() {
    let at = |x, neighbours| Particle { position: [x, 0, 0], neighbours };
    let moved = simulate(both_paths()[1], &[at(1064, 0), at(9000, 0), at(1000, 0)]).unwrap();
    assert_eq!(moved, [at(1064 + 8 + 10, 1), at(9000, 0), at(1000 - 8 - 10, 1)]);
}
