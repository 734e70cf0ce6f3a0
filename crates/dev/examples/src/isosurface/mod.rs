//! Marching cubes in one submit. [`Frame`] is the part to copy.

mod frame;
mod table;
mod volume;

use std::collections::HashMap;

use anyhow::Result;
use upsweep_histogram::{Binner, Bins, Slice};

pub use frame::Frame;
pub use volume::{Size, Volume};

use crate::canvas::Canvas;
use crate::gpu::{Checked, Gpu};

/// Draws the surface, and returns the number of active cells and the triangles' corners. Only a
/// mesh of more than `capacity` corners takes a second submit.
pub fn extract(
    gpu: &Gpu,
    canvas: &Canvas,
    volume: &Volume,
    level: f32,
    capacity: usize,
) -> Result<(u32, Vec<[f32; 3]>)> {
    let frame = Frame::new(gpu, volume, level, capacity)?;
    gpu.finish(|encoder| frame.record(encoder, canvas))?;
    // A total is not clamped, so it says how far to grow.
    let total = gpu.first::<u32>(&frame.draw, 1)?[0] as usize;
    if total > capacity {
        drop(frame);
        return extract(gpu, canvas, volume, level, total);
    }
    Ok((gpu.first(&frame.active_count, 1)?[0], gpu.first(&frame.vertices, total)?))
}

/// How many voxels have each of the 256 values, which shows the levels worth trying.
pub fn histogram(gpu: &Gpu, volume: &Volume) -> Result<Vec<u32>> {
    let (voxels, counts) = (gpu.upload(&volume.voxels)?, gpu.zeros::<u32>(256)?);
    let plan = Binner::<u8>::new(&gpu.context)?
        .histogram(
            Slice::new(&voxels, volume.voxels.len()),
            Bins::ByValue(256),
            Slice::new(&counts, 256),
        )
        .plan()?;
    gpu.finish(|encoder| plan.record(encoder))?;
    gpu.first(&counts, 256)
}

/// The distinct vertices among the triangles' `corners`, and the triangles as indices of them.
pub fn weld(corners: &[[f32; 3]]) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let (mut vertices, mut known) = (Vec::new(), HashMap::new());
    let mut index_of = |corner: [f32; 3]| {
        *known.entry(corner.map(f32::to_bits)).or_insert_with(|| {
            vertices.push(corner);
            vertices.len() as u32 - 1
        })
    };
    let triangles =
        corners.as_chunks().0.iter().map(|corners| corners.map(&mut index_of)).collect();
    (vertices, triangles)
}
