//! The GPU's work for one frame of Gaussian splats, which are translucent and so must be drawn from back to front.
//!
//! 1. The kernel `cull` writes an [`Entry`] for each splat, with a depth of zero if the splat is out of view.
//! 2. A compaction keeps the entries in view. It writes their number straight into the draw arguments.
//! 3. A radix sort reads that number, and sorts the entries by descending depth.
//! 4. An indirect draw blends one quad for each entry.

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use upsweep::{Array, Compactor, Gpu, Plan, Slice, Sorter, wgpu};

use crate::camera::Camera;
use crate::common::canvas::{Canvas, Painter};
use crate::common::gpu::Kernel;
use crate::scene::Splat;

/// The workgroup size of `cull` in `splats.wgsl`.
const THREADS: usize = 256;
/// The most splats that `cull` can cover, since a dispatch may be limited to 65,535 workgroups along x.
const MAX_SPLATS: usize = 65_535 * THREADS;
/// The byte offset of the instance count in the arguments of an indirect draw.
const INSTANCE_COUNT_OFFSET: u64 = 4;
/// The compaction's predicate, in WGSL.
const IS_IN_VIEW: &str = "struct Entry { depth: f32, splat: u32 }
    fn predicate(entry: Entry) -> bool { return entry.depth > 0.0; }";

/// The record that is compacted and sorted in place of a splat, which is four times as large.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    /// The distance along the camera's direction. It comes first, because a sort of records expects the key there.
    pub(crate) depth: f32,
    /// The splat's index in the scene.
    pub(crate) splat: u32,
}

/// The buffers, kernels and plans for one scene. A frame can be recorded any number of times, with any camera.
pub(crate) struct Frame {
    camera: Array<Camera>,
    cull: Kernel,
    compact: Plan,
    sort: Plan,
    painter: Painter,
    /// The entries of the splats in view, the farthest first. The array has room for every splat of the scene.
    pub(crate) visible: Array<Entry>,
    /// The arguments of the indirect draw: six vertices, and an instance for each splat in view.
    pub(crate) draw_arguments: Array<u32>,
}

impl Frame {
    /// Allocates the buffers, compiles the shaders and makes the plans.
    pub(crate) fn new(gpu: &Gpu, splats: &[Splat]) -> Result<Self> {
        let n = splats.len();
        ensure!(
            n <= MAX_SPLATS,
            "the scene has {n} splats, but the example takes at most {MAX_SPLATS}"
        );
        let camera = gpu.zeros::<Camera>(1)?;
        let splats = gpu.upload(splats)?;
        let entries = gpu.zeros::<Entry>(n)?;
        let visible = gpu.zeros::<Entry>(n)?;
        let draw_arguments = gpu.upload(&[6u32, 0, 0, 0])?;

        // The compaction writes its count into the draw arguments, and the sort reads it from there.
        let visible_count = Slice::at(draw_arguments.buffer(), INSTANCE_COUNT_OFFSET, 1);
        let compact = Compactor::<Entry>::with_predicate(gpu, IS_IN_VIEW)?
            .select(entries.slice(), visible.slice(), visible_count)
            .plan()?;
        let sort = Sorter::<f32, u32>::new(gpu)?
            .records(visible.slice())
            .descending()
            .count(visible_count)
            .plan()?;

        let wgsl = include_str!("splats.wgsl");
        let cull = Kernel::new(
            gpu,
            wgsl,
            "cull",
            &[(0, camera.buffer()), (1, splats.buffer()), (2, entries.buffer())],
        )?;
        let painter = Painter::new(
            gpu,
            wgsl,
            &[(0, camera.buffer()), (1, splats.buffer()), (3, visible.buffer())],
        )?;
        Ok(Self { camera, cull, compact, sort, painter, visible, draw_arguments })
    }

    /// Sets the camera for the next submit.
    pub(crate) fn set_camera(&self, queue: &wgpu::Queue, camera: &Camera) {
        queue.write_buffer(self.camera.buffer(), 0, bytemuck::bytes_of(camera));
    }

    /// Records the whole frame. The number of visible splats stays on the GPU, so the host never has to wait for it.
    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas) {
        let splat_count = self.visible.len();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.cull.dispatch(&mut pass, splat_count.div_ceil(THREADS));
        self.compact.record_in(&mut pass);
        self.sort.record_in(&mut pass);
        drop(pass);
        canvas.draw_indirect(encoder, &self.painter, self.draw_arguments.buffer());
    }
}
