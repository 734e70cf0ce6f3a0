//! The GPU's work for one frame of marching cubes.
//!
//! A cell produces from 0 to 15 vertices, and most cells produce none. A thread for each cell would mostly be idle,
//! so the frame expands the cells into a list of vertices, and runs a thread for each vertex:
//!
//! 1. The kernel `classify` writes each cell's number of vertices.
//! 2. An expansion gives each vertex its cell and its rank within that cell. It writes the total number of vertices
//!    straight into the draw arguments.
//! 3. `Dispatcher` turns the total into the arguments of an indirect dispatch.
//! 4. A reduction counts the active cells, which are those with any vertices. Only the printed summary needs this.
//! 5. The kernel `emit`, dispatched indirectly, computes the position of each vertex.
//! 6. An indirect draw shades the triangles.

use anyhow::Result;
use upsweep::{Array, Dispatcher, Expander, Gpu, Op, Plan, Scanner, Slice, wgpu};

use crate::common::canvas::{Canvas, Painter};
use crate::common::gpu::Kernel;
use crate::table;
use crate::volume::Volume;

/// The workgroup size of both kernels in `isosurface.wgsl`.
const THREADS: u32 = 64;

/// The buffers, kernels and plans for one volume and one level. A frame can be recorded any number of times.
pub(crate) struct Frame {
    size: [u32; 3],
    classify: Kernel,
    expand: Plan,
    size_dispatch: Plan,
    count_active: Plan,
    dispatch_arguments: Array<u32>,
    emit: Kernel,
    painter: Painter,
    /// One element: the number of cells that the surface passes through.
    pub(crate) active_count: Array<u32>,
    /// The arguments of the indirect draw. The first is the number of vertices, which may exceed the capacity.
    pub(crate) draw_arguments: Array<u32>,
    /// Three positions for each triangle, up to the capacity.
    pub(crate) vertices: Array<[f32; 3]>,
}

impl Frame {
    /// Allocates the buffers, with room for `capacity` vertices, compiles the kernels and makes the plans.
    pub(crate) fn new(gpu: &Gpu, volume: &Volume, level: f32, capacity: usize) -> Result<Self> {
        let size @ [x, y, z] = volume.size.0;
        let params = gpu.upload(&[x, y, z, level.to_bits()])?;
        let voxels = gpu.upload(&volume.voxels)?;
        let table = gpu.upload(&table::triangles())?;
        let vertex_counts = gpu.zeros::<u32>(volume.voxels.len())?;
        let owners = gpu.zeros::<u32>(capacity)?;
        let ranks = gpu.zeros::<u32>(capacity)?;
        let vertices = gpu.zeros::<[f32; 3]>(capacity)?;
        let active_count = gpu.zeros::<u32>(1)?;
        let dispatch_arguments = gpu.zeros::<u32>(3)?;
        // One instance is drawn. The expansion fills in the number of vertices.
        let draw_arguments = gpu.upload(&[0u32, 1, 0, 0])?;
        let total = Slice::new(draw_arguments.buffer(), 1);

        let expand = Expander::new(gpu)?
            .expand(vertex_counts.slice(), owners.slice(), total)
            .ranks(ranks.slice())
            .plan()?;
        let size_dispatch = Dispatcher::new(gpu)?
            .arguments(total, THREADS, dispatch_arguments.slice())
            .limit(capacity)
            .plan()?;
        let count_active = Scanner::<u32>::new(gpu, Op::Sum)?
            .map::<u32>("fn map(vertices: u32) -> u32 { return u32(vertices > 0u); }")?
            .reduce(vertex_counts.slice(), active_count.slice())
            .plan()?;

        // `Dispatcher::WGSL` defines `upsweep_workgroup_index`, which `emit` calls.
        let wgsl = [Dispatcher::WGSL, include_str!("isosurface.wgsl")].concat();
        let shared = [(0, params.buffer()), (1, voxels.buffer()), (2, table.buffer())];
        let kernel = |entry, own: &[_]| Kernel::new(gpu, &wgsl, entry, &[&shared, own].concat());
        let classify = kernel("classify", &[(3, vertex_counts.buffer())])?;
        let emit = kernel(
            "emit",
            &[
                (4, draw_arguments.buffer()),
                (5, owners.buffer()),
                (6, ranks.buffer()),
                (7, vertices.buffer()),
            ],
        )?;
        let painter = Painter::new(
            gpu,
            include_str!("draw.wgsl"),
            &[(0, params.buffer()), (1, vertices.buffer())],
        )?;
        Ok(Self {
            size,
            classify,
            expand,
            size_dispatch,
            count_active,
            dispatch_arguments,
            emit,
            painter,
            active_count,
            draw_arguments,
            vertices,
        })
    }

    /// Records the whole frame. Every count stays on the GPU, so the host never has to wait for one.
    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas) {
        let [x, y, z] = self.size;
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.classify.bind(&mut pass);
        pass.dispatch_workgroups(x.div_ceil(THREADS), y, z);
        self.expand.record_in(&mut pass);
        self.size_dispatch.record_in(&mut pass);
        self.count_active.record_in(&mut pass);
        self.emit.bind(&mut pass);
        pass.dispatch_workgroups_indirect(self.dispatch_arguments.buffer(), 0);
        drop(pass);
        canvas.draw_indirect(encoder, &self.painter, self.draw_arguments.buffer());
    }
}
