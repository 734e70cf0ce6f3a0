//! The GPU's work: cull, compact, sort, draw.

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Compactor, Plan, Slice, wgpu};

use super::{Camera, Splat};
use crate::canvas::{Canvas, Painter};
use crate::gpu::{Checked, Gpu, Kernel};

/// Where draw arguments hold the number of instances, in bytes.
const INSTANCE_COUNT: u64 = 4;
/// As many as one row of workgroups can cull.
const MOST_SPLATS: usize = 65_535 * Kernel::THREADS;
const IS_IN_VIEW: &str = "struct Entry { depth: f32, splat: u32 }
    fn predicate(entry: Entry) -> bool { return entry.depth > 0.0; }";

/// A splat's place in the drawing order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Entry {
    pub depth: f32,
    pub splat: u32,
}

/// Everything for one scene, ready to be recorded for any camera.
pub struct Frame {
    camera: wgpu::Buffer,
    splats: usize,
    cull: Kernel,
    compact: Plan,
    sort: Plan,
    painter: Painter,
    /// An [`Entry`] for each splat in view, the farthest first.
    pub visible: wgpu::Buffer,
    /// Draw arguments: two triangles for each visible splat.
    pub draw: wgpu::Buffer,
}

impl Frame {
    /// Allocates, compiles and plans.
    pub fn new(gpu: &Gpu, splats: &[Splat]) -> Result<Self> {
        let n = splats.len();
        ensure!(n <= MOST_SPLATS, "{n} splats are too many: the most is {MOST_SPLATS}");
        let (camera, splats) = (gpu.zeros::<Camera>(1)?, gpu.upload(splats)?);
        let entries = gpu.zeros::<Entry>(n)?;
        let (visible, draw) = (gpu.zeros::<Entry>(n)?, gpu.upload(&[6u32, 0, 0, 0])?);

        let each_splat = |buffer| Slice::new(buffer, n);
        // The compaction writes its count into the draw arguments, and the sort reads it there.
        let kept = Slice::at(&draw, INSTANCE_COUNT, 1);
        let compact = Compactor::<Entry>::with_predicate(&gpu.context, IS_IN_VIEW)?
            .select(each_splat(&entries), each_splat(&visible), kept)
            .plan()?;
        let sort = Sorter::<f32, u32>::new(&gpu.context)?
            .records(each_splat(&visible))
            .descending()
            .count(kept)
            .plan()?;

        let wgsl = include_str!("splats.wgsl");
        let cull = gpu.kernel(wgsl, "cull", &[(0, &camera), (1, &splats), (2, &entries)]);
        let painter = Painter::new(gpu, wgsl, &[(0, &camera), (1, &splats), (3, &visible)]);
        Ok(Self { camera, splats: n, cull, compact, sort, painter, visible, draw })
    }

    /// Sets the camera for the next submit.
    pub fn look(&self, queue: &wgpu::Queue, camera: &Camera) {
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(camera));
    }

    /// Records the whole frame. The host never learns how many splats are visible.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.cull.record_in(&mut pass, self.splats);
        self.compact.record_in(&mut pass);
        self.sort.record_in(&mut pass);
        drop(pass);
        canvas.draw_indirect(encoder, &self.painter, &self.draw);
    }
}
