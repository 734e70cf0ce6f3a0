//! Checks the pairs against the CPU, and against small cases with known answers.

use upsweep::bvh::Aabb;

use crate::common::test_devices::{both_paths, tuned};
use crate::cpu::pairs_on_cpu;
use crate::world::{Body, World, random_bodies};

fn body_at(x: f32, speed: f32) -> Body {
    let bounds = Aabb { lower: [x, 0.0, 0.0], upper: [x + 0.125, 0.125, 0.125] };
    Body { bounds, velocity: [speed, 0.0, 0.0] }
}

#[test]
fn every_step_has_the_pairs_of_the_cpu() {
    for gpu in both_paths() {
        let mut world = World::new(gpu, &random_bodies(1000)).unwrap();
        for _ in 0..3 {
            let total = world.step().unwrap();
            let (bodies, mut pairs) = world.read().unwrap();
            pairs.sort_unstable();
            assert!(total > 100 && total == pairs.len());
            assert_eq!(pairs, pairs_on_cpu(&bodies));
        }
    }
}

#[test]
fn a_box_passes_through_another_and_bounces_back() {
    let mut world = World::new(tuned(), &[body_at(0.75, 0.0), body_at(0.375, 0.125)]).unwrap();
    // The second box is at 0.5, 0.625, 0.75 and 0.875, and then turns round.
    assert_eq!([(); 8].map(|()| world.step().unwrap()), [0, 1, 1, 1, 1, 1, 0, 0]);
}

#[test]
fn the_arrays_grow_for_a_pile() {
    let mut world = World::new(tuned(), &[body_at(0.5, 0.0); 40]).unwrap();
    assert_eq!(world.step().unwrap(), 40 * 39 / 2);
    assert_eq!(world.read().unwrap().1.len(), 40 * 39 / 2);
}
