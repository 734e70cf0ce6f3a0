//! Where the scene is seen from.

use bytemuck::{Pod, Zeroable};

use super::Splat;

/// A level pinhole camera, laid out as in `splats.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Camera {
    /// Its position.
    pub eye: [f32; 3],
    /// Its direction, in radians from z towards x.
    pub yaw: f32,
    /// The focal length, in halves of the picture.
    pub focal: f32,
    /// Nothing nearer is drawn.
    pub near: f32,
    /// Pixels along a side of the picture.
    pub side: f32,
    padding: f32,
}

impl Camera {
    /// Shows the bulk of `splats`, which are not empty, and leaves out the strays that scans have.
    pub fn framing(splats: &[Splat], yaw: f32, side: u32) -> Self {
        let bounds = [0, 1, 2].map(|axis| {
            let mut along: Vec<f32> = splats.iter().map(|splat| splat.position[axis]).collect();
            along.sort_unstable_by(f32::total_cmp);
            let strays = along.len() / 200;
            (along[strays], along[along.len() - 1 - strays])
        });
        let [x, y, z] = bounds.map(|(low, high)| low.midpoint(high));
        let one_splat = splats[0].scale.into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let extent = bounds.map(|(low, high)| high - low).into_iter().fold(one_splat, f32::max);
        let distance = 1.6 * extent;
        let eye = [x - distance * yaw.sin(), y, z - distance * yaw.cos()];
        Self { eye, yaw, focal: 2.5, near: distance / 10.0, side: side as f32, padding: 0.0 }
    }
}
