//! Sort keys that are clustered, as those of real programs are. Each key is a function of its index alone, so that
//! large inputs can be made on every core.

use std::f32::consts::TAU;

use fastrand::Rng;

/// A point of a scene or a mesh.
pub type Point = [f32; 3];

/// A function that gives the key at an index.
pub type KeyAt = fn(usize) -> u32;

/// The distributions that need no file, by name.
pub const DISTRIBUTIONS: [(&str, KeyAt); 7] = [
    ("cells", cell),
    ("normal", normal_float),
    ("zipf", zipf),
    ("outlier", narrow_with_outlier),
    ("sentinel", uniform_with_sentinels),
    ("ids", |index| rng(rng(index).usize(..5000)).u32(..)),
    ("nearly_sorted", |index| ascending(index + rng(index).usize(..64))),
];

fn rng(index: usize) -> Rng {
    Rng::with_seed(index as u64)
}

/// Returns a normally distributed number, by the Box-Muller transform.
fn normal(rng: &mut Rng) -> f32 {
    (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (TAU * rng.f32()).cos()
}

/// Returns a point of a round cloud about the origin, with a standard deviation of 1.
pub fn cloud_point(index: usize) -> Point {
    let mut rng = rng(index);
    [(); 3].map(|()| normal(&mut rng))
}

/// Returns keys that ascend over the first 2^24 indices. Every byte varies, so that no pass can be skipped.
pub fn ascending(index: usize) -> u32 {
    (index as u32).saturating_mul(255)
}

/// Returns the cell of a particle of the cloud, in a grid with 256 cells on each side.
fn cell(index: usize) -> u32 {
    let [x, y, z] = cloud_point(index).map(|it| (128.0 + 24.0 * it) as u8);
    u32::from_le_bytes([x, y, z, 0])
}

/// Returns the word that sorts as a normally distributed float does.
fn normal_float(index: usize) -> u32 {
    let value = normal(&mut rng(index));
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | (1 << 31) }
}

/// Returns a number below 2^20, whose frequency is proportional to its inverse, as in Zipf's law.
fn zipf(index: usize) -> u32 {
    (20.0 * rng(index).f64()).exp2() as u32
}

fn narrow_with_outlier(index: usize) -> u32 {
    if index == 1 { u32::MAX } else { 1_000_000 + rng(index).u32(..100_000) }
}

/// One key in a thousand is the highest: too many for a bucket, and too few for a sample to notice.
fn uniform_with_sentinels(index: usize) -> u32 {
    let mut rng = rng(index);
    if rng.u32(..1000) == 0 { u32::MAX } else { rng.u32(..) }
}

/// Gives the distances to `points`. The points are repeated, and each time seen from another place on an orbit. A
/// distance is positive, so its bits sort as it does.
pub fn depths(points: Vec<Point>) -> impl Fn(usize) -> u32 + Sync {
    const ORBIT_RADIUS: f32 = 5.0;
    move |index| {
        let [x, y, z] = points[index % points.len()];
        let (sin, cos) = ((index / points.len()) as f32).sin_cos();
        (x - ORBIT_RADIUS * sin).hypot(y).hypot(z - ORBIT_RADIUS * cos).to_bits()
    }
}

/// Gives the 30-bit Morton codes of `points` in their bounding box. The points are repeated, each time moved by
/// a few cells, as on a finer mesh of the same surface.
pub fn morton_codes(points: Vec<Point>) -> impl Fn(usize) -> u32 + Sync {
    const BITS: u32 = 10;
    const LAST_CELL: f32 = ((1 << BITS) - 1) as f32;
    let bounds = [0, 1, 2].map(|axis| {
        let along = points.iter().map(|point| point[axis]);
        along.fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it), high.max(it)))
    });
    move |index| {
        let (point, mut rng) = (points[index % points.len()], rng(index));
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let (low, high) = bounds[axis];
            let cell = LAST_CELL * (point[axis] - low) / (high - low) + 2.0 * normal(&mut rng);
            let cell = cell.min(LAST_CELL) as u32;
            (0..BITS).fold(0, |spread, bit| spread | (((cell >> bit) & 1) << (3 * bit)))
        });
        x | (y << 1) | (z << 2)
    }
}
