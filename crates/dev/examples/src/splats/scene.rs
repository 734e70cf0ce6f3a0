//! Splats, from a file or made up.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};

/// A splat as a `.splat` file holds it. The scene's y points down.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Splat {
    /// Its centre.
    pub position: [f32; 3],
    /// The standard deviations along its own axes.
    pub scale: [f32; 3],
    /// Red, green, blue and opacity.
    pub colour: [u8; 4],
    /// A quaternion's w, x, y and z, with 128 for zero.
    pub rotation: [u8; 4],
}

/// The splats in a `.splat` file. A few that are not finite are skipped, with a warning.
pub fn parse(bytes: &[u8]) -> Result<Vec<Splat>> {
    const SIZE: usize = size_of::<Splat>();
    ensure!(!crate::is_ply(bytes), "this is a PLY file: convert it to .splat");
    ensure!(!bytes.is_empty(), "the file is empty");
    let (len, spare) = (bytes.len(), bytes.len() % SIZE);
    ensure!(
        spare == 0,
        "{len} bytes are not whole splats of {SIZE}: it is truncated, or no .splat"
    );
    let mut splats: Vec<Splat> = bytemuck::pod_collect_to_vec(bytes);
    let is_sound = |splat: &Splat| splat.position.iter().chain(&splat.scale).all(|x| x.is_finite());
    let (all, Some(first)) = (splats.len(), splats.iter().position(|splat| !is_sound(splat)))
    else {
        return Ok(splats);
    };
    splats.retain(is_sound);
    let skipped = all - splats.len();
    // Bytes of another kind give a float that is not finite in one splat of 43.
    let is_other_kind = splats.is_empty() || skipped > 8 && skipped > all / 100;
    let fault = format!(
        "a position or scale is not finite in {skipped} of {all} splats, first in splat {first}"
    );
    ensure!(!is_other_kind, "{fault}: the file is damaged, or no .splat");
    eprintln!("warning: {fault}, so those are skipped");
    Ok(splats)
}

/// A trefoil knot of about `n` splats, above a floor that runs out of the picture.
pub fn knot(n: usize) -> Vec<Splat> {
    let mut rng = fastrand::Rng::with_seed(1);
    let size = 14.0 / (n as f32).sqrt();
    let strand = |index| {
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
    let tile = |index: usize| Splat {
        position: [(index % 15) as f32 - 7.0, 3.6, (index / 15) as f32 - 7.0],
        scale: [0.25, 0.01, 0.25],
        colour: [90, 100, 120, 160],
        rotation: [255, 128, 128, 128],
    };
    (0..n).map(strand).chain((0..15 * 15).map(tile)).collect()
}
