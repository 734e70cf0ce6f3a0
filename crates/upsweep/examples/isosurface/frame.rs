//! The GPU's work for one frame of marching cubes.
//!
//! A cell produces from 0 to 15 vertices, and most cells produce none. A thread for each cell would mostly be idle,
//! so the frame expands the cells into a list of vertices, and runs a thread for each vertex:
//!
//! 1. The kernel `classify` writes each cell's number of vertices.
//! 2. An expansion gives each vertex its cell and its rank within that cell.
//! 3. A reduction counts the active cells, which are those with any vertices. Only the printed summary needs this.
//! 4. The kernel `emit` computes the position of each vertex. The count of its output lies in the draw arguments.
//! 5. An indirect draw shades the triangles.

use anyhow::Result;
use upsweep::{Array, Expander, Gpu, Kernel, Op, Overflow, Plan, Scanner, Sequence, Slice, wgpu};

use crate::common::canvas::{Canvas, Painter};
use crate::table;
use crate::volume::Volume;

/// The workgroup size of `classify` in `isosurface.wgsl`.
const CLASSIFY_THREADS: u32 = 64;

/// The arrays and the plan for one volume and one level. A frame can be recorded any number of times.
pub(crate) struct Frame {
    plan: Plan,
    painter: Painter,
    draw_arguments: Array<u32>,
    /// One element: the number of cells that the surface passes through.
    pub(crate) active_count: Array<u32>,
    /// One element, which tells whether the vertices fit, and how much room they need if not.
    pub(crate) overflow: Array<Overflow>,
    /// Three positions for each triangle, up to the capacity.
    pub(crate) vertices: Array<[f32; 3]>,
}

impl Frame {
    /// Allocates the arrays, with room for `capacity` vertices, compiles the kernels and makes the plan.
    pub(crate) fn new(gpu: &Gpu, volume: &Volume, level: f32, capacity: usize) -> Result<Self> {
        let [x, y, z] = volume.size.0;
        let params = gpu.upload(&[x, y, z, level.to_bits()])?;
        let (voxels, table) = (gpu.upload(&volume.voxels)?, gpu.upload(&table::triangles())?);
        let (active_count, overflow) = (gpu.zeros(1)?, gpu.zeros(1)?);
        // One instance is drawn, and the first argument is the number of vertices.
        let draw_arguments = gpu.upload(&[0u32, 1, 0, 0])?;
        let vertices = gpu.zeros(capacity)?.with_count(Slice::new(draw_arguments.buffer(), 1))?;

        let wgsl = include_str!("isosurface.wgsl");
        let (classify, emit) =
            (Kernel::new(gpu, wgsl, "classify")?, Kernel::new(gpu, wgsl, "emit")?);
        let count_active = Scanner::<u32>::new(gpu, Op::Sum)?
            .map::<u32>("fn map(vertices: u32) -> u32 { return u32(vertices > 0u); }")?;

        let mut frame = Sequence::new(gpu);
        let vertex_counts = frame.array::<u32>(voxels.len());
        let (owners, ranks) = (frame.array::<u32>(capacity), frame.array::<u32>(capacity));
        let [classify, emit] = [
            classify.workgroups([x.div_ceil(CLASSIFY_THREADS), y, z]),
            emit.threads(owners.count()),
        ]
        .map(|it| it.bind("params", &params).bind("voxels", &voxels).bind("table", &table));
        frame.add(classify.output("vertex_counts", &vertex_counts))?;
        frame.add(Expander::new(gpu)?.expand(&vertex_counts, &owners, None).ranks(&ranks))?;
        frame.add(count_active.reduce(&vertex_counts, &active_count))?;
        let emit =
            emit.bind_count("total", owners.count()).bind("owners", &owners).bind("ranks", &ranks);
        frame.add(emit.output("vertices", &vertices))?;
        let plan = frame.status(&overflow).plan()?;

        let buffers = [(0, params.buffer()), (1, vertices.buffer())];
        let painter = Painter::new(gpu, include_str!("draw.wgsl"), &buffers)?;
        Ok(Self { plan, painter, draw_arguments, active_count, overflow, vertices })
    }

    /// Records the whole frame. Every count stays on the GPU, so the host never has to wait for one.
    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas) {
        self.plan.record(encoder);
        canvas.draw_indirect(encoder, &self.painter, self.draw_arguments.buffer());
    }
}
