//! A cloud for when there is no file.

use std::f64::consts::TAU;

use fastrand::Rng;

/// `n` seeded points on a tube that winds through a trefoil knot.
pub fn knot(n: usize) -> Vec<[f64; 3]> {
    const TUBE_RADIUS: f64 = 0.42;
    let mut rng = Rng::with_seed(1);
    let point = |_| {
        let (along, around) = (TAU * rng.f64(), TAU * rng.f64());
        let radius = 2.0 + (3.0 * along).cos() + TUBE_RADIUS * around.cos();
        let height = (3.0 * along).sin() + TUBE_RADIUS * around.sin();
        [radius * (2.0 * along).cos(), radius * (2.0 * along).sin(), height]
    };
    (0..n).map(point).collect()
}
