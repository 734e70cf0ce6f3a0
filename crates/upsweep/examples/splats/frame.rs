//! The GPU's work for one frame of Gaussian splats, which are translucent and so must be drawn from back to front.
//!
//! 1. A transform makes an [`Entry`] for each splat, with a depth of zero if the splat is out of view.
//! 2. A compaction keeps the entries in view. The count of their array lies in the draw arguments.
//! 3. A radix sort follows that count, and sorts the entries by descending depth.
//! 4. An indirect draw blends one quad for each entry.

use std::mem::offset_of;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use upsweep::{Array, Compactor, Gpu, Plan, Sequence, Slice, Sorter, Transformer, wgpu};

use crate::camera::Camera;
use crate::common::canvas::{Canvas, Painter};
use crate::scene::Splat;

/// The byte offset of the instance count in the arguments of an indirect draw.
const INSTANCE_COUNT_OFFSET: u64 = 4;
/// The transform from a splat's position to its entry, in WGSL. The view is widened by a fifth, because a splat whose
/// centre is just outside can still reach into it.
const CULL: &str = "
    fn transform(position: vec3f, splat: u32, camera: Camera) -> Entry {
        let at = view_direction(camera, position - camera.eye);
        let is_in_view = at.z > camera.near && all(abs(at.xy) * camera.focal < vec2f(1.2 * at.z));
        return Entry(select(0.0, at.z, is_in_view), splat);
    }";
/// The compaction's predicate, in WGSL.
const IS_IN_VIEW: &str = "fn predicate(entry: Entry) -> bool { return entry.depth > 0.0; }";

/// The record that is compacted and sorted in place of a splat, which is four times as large.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    /// The distance along the camera's direction. It comes first, because a sort of records expects the key there.
    pub(crate) depth: f32,
    /// The splat's index in the scene.
    pub(crate) splat: u32,
}

/// The arrays and the plan for one scene. A frame can be recorded any number of times, with any camera.
pub(crate) struct Frame {
    camera: Array<Camera>,
    plan: Plan,
    painter: Painter,
    /// The entries of the splats in view, the farthest first. The array has room for every splat of the scene.
    pub(crate) visible: Array<Entry>,
    /// The arguments of the indirect draw: six vertices, and an instance for each splat in view.
    pub(crate) draw_arguments: Array<u32>,
}

impl Frame {
    /// Allocates the arrays, compiles the shaders and makes the plan.
    pub(crate) fn new(gpu: &Gpu, splats: &[Splat]) -> Result<Self> {
        let (camera, splats) = (gpu.zeros::<Camera>(1)?, gpu.upload(splats)?);
        let draw_arguments = gpu.upload(&[6u32, 0, 0, 0])?;
        let instance_count = Slice::at(draw_arguments.buffer(), INSTANCE_COUNT_OFFSET, 1);
        let visible = gpu.zeros::<Entry>(splats.len())?.with_count(instance_count)?;

        let with_camera = |wgsl| [include_str!("camera.wgsl"), wgsl].concat();
        let cull = Transformer::<[f32; 3], Entry>::new(gpu, &with_camera(CULL))?;
        let in_view = Compactor::<Entry>::with_predicate(gpu, &with_camera(IS_IN_VIEW))?;

        let mut frame = Sequence::new(gpu);
        let entries = frame.array(splats.len());
        frame.add(
            cull.transform(splats.field(offset_of!(Splat, position)), &entries).parameters(&camera),
        )?;
        frame.add(in_view.select(&entries, &visible, None))?;
        frame.add(Sorter::<f32, u32>::new(gpu)?.records(&visible).descending())?;

        let buffers = [(0, camera.buffer()), (1, splats.buffer()), (2, visible.buffer())];
        let painter = Painter::new(gpu, &with_camera(include_str!("draw.wgsl")), &buffers)?;
        Ok(Self { camera, plan: frame.plan()?, painter, visible, draw_arguments })
    }

    /// Sets the camera for the next submit.
    pub(crate) fn set_camera(&self, queue: &wgpu::Queue, camera: &Camera) -> Result<()> {
        Ok(self.camera.write(queue, &[*camera])?)
    }

    /// Records the whole frame. The number of visible splats stays on the GPU, so the host never has to wait for it.
    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas) {
        self.plan.record(encoder);
        canvas.draw_indirect(encoder, &self.painter, self.draw_arguments.buffer());
    }
}
