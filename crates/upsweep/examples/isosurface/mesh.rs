//! Runs a [`Frame`] and reads its mesh back to the host, so that the mesh can be saved.

use std::collections::HashMap;

use anyhow::Result;
use upsweep::Gpu;

use crate::common::canvas::Canvas;
use crate::common::gpu::submit_and_wait;
use crate::frame::Frame;
use crate::volume::Volume;

/// Extracts the surface and draws it on `canvas`. Returns the number of cells that the surface passes through, and
/// the three corners of each triangle. A mesh of more than `capacity` corners is extracted again with more room.
pub(crate) fn extract(
    gpu: &Gpu,
    canvas: &Canvas,
    volume: &Volume,
    level: f32,
    capacity: usize,
) -> Result<(u32, Vec<[f32; 3]>)> {
    let frame = Frame::new(gpu, volume, level, capacity)?;
    submit_and_wait(gpu, |encoder| frame.record(encoder, canvas))?;
    let overflow = gpu.read_blocking(&frame.overflow)?[0];
    if overflow.has_happened() {
        drop(frame);
        return extract(gpu, canvas, volume, level, overflow.needed as usize);
    }
    Ok((gpu.read_blocking(&frame.active_count)?[0], gpu.read_blocking(&frame.vertices)?))
}

/// Merges equal `corners`. Returns the distinct vertices, and each triangle as three indices into them.
pub(crate) fn weld(corners: &[[f32; 3]]) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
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
