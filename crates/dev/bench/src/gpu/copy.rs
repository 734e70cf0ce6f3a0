//! A kernel that only copies a buffer. Its time is the lower bound for any operation that reads and writes each
//! element once.

use anyhow::Result;
use upsweep_kernels::internal::slicing::{self, Grid};
use upsweep_kernels::wgpu;

const THREADS: u32 = 256;
const VECTOR_BYTES: u32 = 16;

/// A copy of one buffer into another, ready to record.
pub(crate) struct CopyKernel {
    pipeline: wgpu::ComputePipeline,
    buffers: wgpu::BindGroup,
    grid: Grid,
}

impl CopyKernel {
    pub(crate) fn new(
        device: &wgpu::Device,
        source: &wgpu::Buffer,
        copy: &wgpu::Buffer,
    ) -> Result<Self> {
        let constants = &[("THREADS", THREADS.into())];
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("copy"),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("copy.wgsl")),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                ..Default::default()
            },
            cache: None,
        });
        let buffers = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("copy"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[(0, source), (1, copy)].map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            }),
        });
        let workgroups = slicing::workgroups(copy.size(), THREADS * VECTOR_BYTES)?;
        let grid = slicing::fold(workgroups, device.limits().max_compute_workgroups_per_dimension)?;
        Ok(Self { pipeline, buffers, grid })
    }

    pub(crate) fn record_in(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.buffers, &[]);
        pass.dispatch_workgroups(self.grid.x, self.grid.y, 1);
    }
}
