//! The plain wgpu that the examples need around Upsweep: submitting an encoder, and binding buffers for a draw.
//! An application that already uses wgpu has its own forms of these helpers.

#![allow(dead_code, reason = "each example uses only part of this file")]

use anyhow::{Context, Result, ensure};
use upsweep::{Gpu, wgpu};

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
