//! The GPU's work: classify, expand, emit, draw.

use anyhow::Result;
use upsweep_scan::{Dispatcher, Expander, Op, Plan, Scanner, Slice, wgpu};

use super::{Volume, table};
use crate::canvas::{Canvas, Painter};
use crate::gpu::{Checked, Gpu, Kernel};

/// The workgroup size of both kernels in `isosurface.wgsl`.
const THREADS: u32 = 64;

/// Everything for one volume and level, ready to be recorded any number of times.
pub struct Frame {
    size: [u32; 3],
    classify: Kernel,
    plans: [Plan; 3],
    dispatch: wgpu::Buffer,
    emit: Kernel,
    painter: Painter,
    /// How many cells the surface passes through.
    pub active_count: wgpu::Buffer,
    /// Draw arguments, which start with the number of vertices.
    pub draw: wgpu::Buffer,
    /// Three for each triangle, as far as the capacity goes.
    pub vertices: wgpu::Buffer,
}

impl Frame {
    /// Allocates, compiles and plans, with room for `capacity` vertices.
    pub fn new(gpu: &Gpu, volume: &Volume, level: f32, capacity: usize) -> Result<Self> {
        let (size @ [x, y, z], cells) = (volume.size.0, volume.voxels.len());
        let params = gpu.upload(&[x, y, z, level.to_bits()])?;
        let (voxels, table) = (gpu.upload(&volume.voxels)?, gpu.upload(&table::triangles())?);
        let words = |len| gpu.zeros::<u32>(len);
        let (vertex_counts, owners, ranks) = (words(cells)?, words(capacity)?, words(capacity)?);
        let (active_count, dispatch) = (words(1)?, words(3)?);
        let (draw, vertices) = (gpu.upload(&[0u32, 1, 0, 0])?, gpu.zeros::<[f32; 3]>(capacity)?);

        let (counts, total) = (Slice::new(&vertex_counts, cells), Slice::new(&draw, 1));
        let plans = [
            // Each vertex learns its cell and its place there, and their total is the size of the draw.
            Expander::new(&gpu.context)?
                .expand(counts, Slice::new(&owners, capacity), total)
                .ranks(Slice::new(&ranks, capacity))
                .plan()?,
            Dispatcher::new(&gpu.context)?
                .arguments(total, THREADS, Slice::new(&dispatch, 3))
                .limit(capacity)
                .plan()?,
            Scanner::<u32>::new(&gpu.context, Op::Sum)?
                .map::<u32>("fn map(vertices: u32) -> u32 { return u32(vertices > 0u); }")?
                .reduce(counts, Slice::new(&active_count, 1))
                .plan()?,
        ];

        let wgsl = [Dispatcher::WGSL, include_str!("isosurface.wgsl")].concat();
        let kernel = |entry, own: &[_]| {
            gpu.kernel(&wgsl, entry, &[&[(0, &params), (1, &voxels), (2, &table)], own].concat())
        };
        let classify = kernel("classify", &[(3, &vertex_counts)]);
        let emit = kernel("emit", &[(4, &draw), (5, &owners), (6, &ranks), (7, &vertices)]);
        let painter = Painter::new(gpu, include_str!("draw.wgsl"), &[(0, &params), (1, &vertices)]);
        Ok(Self { size, classify, plans, dispatch, emit, painter, active_count, draw, vertices })
    }

    /// Records the whole frame. The host never learns a count.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas) {
        let [x, y, z] = self.size;
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.classify.bind(&mut pass);
        pass.dispatch_workgroups(x.div_ceil(THREADS), y, z);
        self.plans.iter().for_each(|plan| plan.record_in(&mut pass));
        self.emit.bind(&mut pass);
        pass.dispatch_workgroups_indirect(&self.dispatch, 0);
        drop(pass);
        canvas.draw_indirect(encoder, &self.painter, &self.draw);
    }
}
