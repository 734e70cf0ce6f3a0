//! Runs a test's own WGSL, as an application runs its kernels beside Upsweep's plans.

use upsweep_kernels::wgpu;

use crate::Gpu;

impl Gpu {
    /// Compiles the entry point `entry` of `wgsl`. `buffers` gives a whole buffer for each binding of group 0 that
    /// the entry point uses.
    pub fn kernel(&self, wgsl: &str, entry: &str, buffers: &[(u32, &wgpu::Buffer)]) -> Kernel {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &self.module(wgsl),
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        });
        Kernel {
            bind_group: self.bind_group(&pipeline.get_bind_group_layout(0), buffers),
            pipeline,
        }
    }

    /// Compiles `wgsl`.
    pub fn module(&self, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// Creates a bind group that gives each numbered binding a whole buffer.
    pub fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[(u32, &wgpu::Buffer)],
    ) -> wgpu::BindGroup {
        let entries = buffers.iter().map(|&(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        });
        let entries = &entries.collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}

/// A compute shader with its buffers.
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl Kernel {
    /// The workgroup size that [`record_in`](Self::record_in) assumes.
    pub const THREADS: usize = 256;

    /// Sets the pipeline and the bind group, so that the caller can make its own dispatch.
    pub fn bind(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
    }

    /// Runs at least `threads` threads, in one row of at most 65,535 workgroups.
    pub fn record_in(&self, pass: &mut wgpu::ComputePass<'_>, threads: usize) {
        self.bind(pass);
        pass.dispatch_workgroups(threads.div_ceil(Self::THREADS) as u32, 1, 1);
    }
}
