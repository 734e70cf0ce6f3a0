//! The plain wgpu that the examples need around Upsweep: submitting an encoder, and running a compute shader of
//! their own. An application that already uses wgpu has its own forms of these helpers.

#![allow(dead_code, reason = "each example uses only part of this file")]

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use upsweep::{Array, Gpu, Slice, wgpu};

/// Opens a device on the fastest adapter. Prints the adapter's name, and whether Upsweep takes its tuned or its
/// portable path there.
pub(crate) fn open() -> Result<Gpu> {
    let gpu = Gpu::open_blocking()
        .context("cannot open a GPU (`cargo xtask example NAME` fetches a software driver)")?;
    let info = gpu.device().adapter_info();
    println!("adapter {} on {}\npath {}", info.name, info.backend, gpu.context().path());
    Ok(gpu)
}

/// Submits the commands that `record` puts in a new encoder, and waits until the GPU has run them.
pub(crate) fn submit_and_wait(
    gpu: &Gpu,
    record: impl FnOnce(&mut wgpu::CommandEncoder),
) -> Result<()> {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    record(&mut encoder);
    gpu.queue().submit([encoder.finish()]);
    gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}

/// Reads back the first `len` elements of `array`. This is how to read an output that has spare capacity.
pub(crate) fn read_first<T: Pod>(gpu: &Gpu, array: &Array<T>, len: usize) -> Result<Vec<T>> {
    Ok(Slice::new(array.buffer(), len).read_blocking(gpu, gpu.queue())?)
}

/// Fails if a buffer of `size` bytes is too large to be bound whole as storage. wgpu would panic at such a binding.
pub(crate) fn check_binding_size(gpu: &Gpu, size: u64) -> Result<()> {
    let limits = gpu.device().limits();
    let limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    ensure!(
        size <= limit,
        "the input needs a buffer of {size} bytes, but this GPU binds at most {limit}"
    );
    Ok(())
}

/// Compiles WGSL source.
pub(crate) fn shader_module(gpu: &Gpu, wgsl: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

/// Makes a bind group from pairs of a binding number and a buffer. Each buffer is bound whole.
pub(crate) fn bind_group(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    buffers: &[(u32, &wgpu::Buffer)],
) -> Result<wgpu::BindGroup> {
    let mut entries = Vec::new();
    for &(binding, buffer) in buffers {
        check_binding_size(gpu, buffer.size())?;
        entries.push(wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    }
    let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
    Ok(gpu.device().create_bind_group(&descriptor))
}

/// A compute pipeline together with its bind group.
pub(crate) struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl Kernel {
    /// Compiles the entry point `entry` of `wgsl`. `buffers` must hold a buffer for exactly those bindings of
    /// group 0 that the entry point uses, because wgpu derives the layout from the shader.
    pub(crate) fn new(
        gpu: &Gpu,
        wgsl: &str,
        entry: &str,
        buffers: &[(u32, &wgpu::Buffer)],
    ) -> Result<Self> {
        let pipeline = gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &shader_module(gpu, wgsl),
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        });
        let bind_group = bind_group(gpu, &pipeline.get_bind_group_layout(0), buffers)?;
        Ok(Self { pipeline, bind_group })
    }

    /// Sets the pipeline and the bind group. Call this before each dispatch, because a plan that was recorded in
    /// the same pass leaves its own pipeline and bind group set.
    pub(crate) fn bind(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
    }

    /// Binds the kernel, and dispatches `workgroups` workgroups along x. Every device allows at least 65,535.
    pub(crate) fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>, workgroups: usize) {
        self.bind(pass);
        pass.dispatch_workgroups(workgroups as u32, 1, 1);
    }
}
