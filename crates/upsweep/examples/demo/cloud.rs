//! Makes the cloud that the demo thins when it is given no file.

use std::f64::consts::TAU;

use fastrand::Rng;

/// Returns `n` random points on a tube around a trefoil knot. The seed is fixed, so every run gets the same points.
pub(crate) fn knot(n: usize) -> Vec<[f64; 3]> {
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
