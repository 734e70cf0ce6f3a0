//! The input of the example: splats that are read from a `.splat` file or generated.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};

/// A splat as a `.splat` file holds it. The scene's y points down.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Splat {
    /// The splat's centre.
    pub(crate) position: [f32; 3],
    /// The standard deviations along the splat's own axes.
    pub(crate) scale: [f32; 3],
    /// Red, green, blue and opacity.
    pub(crate) colour: [u8; 4],
    /// The orientation, as a quaternion's w, x, y and z. A byte of 128 stands for zero.
    pub(crate) rotation: [u8; 4],
}

/// Parses a `.splat` file. A few splats whose position or scale is not finite are skipped with a warning. Many such
/// splats are an error, because the format has no header and they are the only sign of a file of another kind.
pub(crate) fn parse(bytes: &[u8]) -> Result<Vec<Splat>> {
    const SIZE: usize = size_of::<Splat>();
    // Splats often come as PLY, so that mistake gets its own message.
    let is_ply = bytes.starts_with(b"ply\n") || bytes.starts_with(b"ply\r");
    ensure!(!is_ply, "this is a PLY file: convert it to .splat");
    ensure!(!bytes.is_empty(), "the file is empty");
    let (len, extra_bytes) = (bytes.len(), bytes.len() % SIZE);
    ensure!(
        extra_bytes == 0,
        "its {len} bytes are not a multiple of {SIZE}: the file is truncated, or is not a .splat file"
    );
    let mut splats: Vec<Splat> = bytemuck::pod_collect_to_vec(bytes);
    let is_finite =
        |splat: &Splat| splat.position.iter().chain(&splat.scale).all(|x| x.is_finite());
    let (all, Some(first)) = (splats.len(), splats.iter().position(|splat| !is_finite(splat)))
    else {
        return Ok(splats);
    };
    splats.retain(is_finite);
    let skipped = all - splats.len();
    // One in 256 random words is not a finite float, so random bytes would fail in about one splat of 43.
    let is_other_kind = splats.is_empty() || skipped > 8 && skipped > all / 100;
    let fault = format!(
        "a position or scale is not finite in {skipped} of {all} splats, first in splat {first}"
    );
    ensure!(!is_other_kind, "{fault}: the file is damaged, or is not a .splat file");
    eprintln!("warning: {fault}, so those are skipped");
    Ok(splats)
}

/// Generates the default scene: a trefoil knot of `n` splats, above a floor of 225 more. The floor is wider than the
/// picture, so there is something to cull.
pub(crate) fn knot(n: usize) -> Vec<Splat> {
    let mut rng = fastrand::Rng::with_seed(1);
    let size = 14.0 / (n as f32).sqrt();
    let knot_splat = |index| {
        let turn = TAU * index as f32 / n as f32;
        let (height, (sin, cos)) = (2.0 * rng.f32() - 1.0, (TAU * rng.f32()).sin_cos());
        let ring = (1.0 - height * height).sqrt();
        let radius = 2.0 + (3.0 * turn).cos();
        let light = 0.7 - 0.3 * height;
        let hue = |third: f32| (light * (150.0 + 105.0 * (turn + third * TAU / 3.0).cos())) as u8;
        Splat {
            position: [
                (3.0 * turn).sin() + 0.4 * ring * sin,
                -radius * (2.0 * turn).cos() + 0.4 * height,
                radius * (2.0 * turn).sin() + 0.4 * ring * cos,
            ],
            scale: [size, size / 2.0, size / 4.0],
            colour: [hue(0.0), hue(1.0), hue(2.0), 220],
            rotation: [rng.u8(129..), rng.u8(..), rng.u8(..), rng.u8(..)],
        }
    };
    let floor_splat = |index: usize| Splat {
        position: [(index % 15) as f32 - 7.0, 3.6, (index / 15) as f32 - 7.0],
        scale: [0.25, 0.01, 0.25],
        colour: [90, 100, 120, 160],
        rotation: [255, 128, 128, 128],
    };
    (0..n).map(knot_splat).chain((0..15 * 15).map(floor_splat)).collect()
}
