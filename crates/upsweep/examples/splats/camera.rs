//! The camera, and how it is placed so that it shows a scene of any size.

use bytemuck::{Pod, Zeroable};

use crate::scene::Splat;

/// A pinhole camera that looks horizontally, with the same layout as in `camera.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Camera {
    /// The camera's position.
    pub(crate) eye: [f32; 3],
    /// The camera's direction, in radians from the z axis towards the x axis.
    pub(crate) yaw: f32,
    /// The focal length, in units of half the picture's width.
    pub(crate) focal: f32,
    /// The depth of the near plane. Splats that are nearer are culled.
    pub(crate) near: f32,
    /// The width and the height of the picture, in pixels.
    pub(crate) side: f32,
    /// WGSL rounds the size of the struct up to a multiple of 16 bytes.
    padding: f32,
}

impl Camera {
    /// Places a camera that looks in the direction `yaw` and has most of `splats` in view. Scanned scenes have
    /// outliers, so the outermost 0.5% at each end of each axis are ignored. `splats` must not be empty.
    pub(crate) fn framing(splats: &[Splat], yaw: f32, side: u32) -> Self {
        let bounds = [0, 1, 2].map(|axis| {
            let mut along: Vec<f32> = splats.iter().map(|splat| splat.position[axis]).collect();
            along.sort_unstable_by(f32::total_cmp);
            let outliers = along.len() / 200;
            (along[outliers], along[along.len() - 1 - outliers])
        });
        let [x, y, z] = bounds.map(|(low, high)| low.midpoint(high));
        // The extent is at least the size of one splat, in case all the positions coincide.
        let one_splat = splats[0].scale.into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let extent = bounds.map(|(low, high)| high - low).into_iter().fold(one_splat, f32::max);
        let distance = 1.6 * extent;
        let eye = [x - distance * yaw.sin(), y, z - distance * yaw.cos()];
        Self { eye, yaw, focal: 2.5, near: distance / 10.0, side: side as f32, padding: 0.0 }
    }
}
