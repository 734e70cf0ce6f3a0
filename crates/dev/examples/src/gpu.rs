//! The plain wgpu that every example needs: a device, buffers, and kernels of its own.

use std::fmt;
use std::sync::mpsc;

use anyhow::{Context as _, Result, ensure};
use bytemuck::Pod;
use upsweep_scan::{Context, requirements, wgpu};
use wgpu::util::DeviceExt;

/// A device, its queue, and Upsweep's context on it.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub context: Context,
}

const USAGE: wgpu::BufferUsages = wgpu::BufferUsages::STORAGE
    .union(wgpu::BufferUsages::COPY_SRC)
    .union(wgpu::BufferUsages::COPY_DST)
    .union(wgpu::BufferUsages::INDIRECT);

impl Gpu {
    /// The fastest adapter, with the features and limits that Upsweep can use.
    pub fn open() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .context("there is no GPU adapter; `cargo xtask` fetches a software one")?;
        let wanted = requirements(&adapter);
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: wanted.features,
                required_limits: wanted.limits,
                ..Default::default()
            }))?;
        Ok(Self { context: pollster::block_on(Context::probed(&device, &queue)), device, queue })
    }

    /// A buffer of `len` zeroed elements, for storage, copies and indirect arguments.
    pub fn zeros<T>(&self, len: usize) -> Result<wgpu::Buffer> {
        let size = self.bindable_size(len.saturating_mul(size_of::<T>()))?;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage: USAGE, mapped_at_creation: false };
        Ok(self.device.create_buffer(&descriptor))
    }

    /// A buffer like that of [`zeros`](Self::zeros) that holds `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<wgpu::Buffer> {
        self.bindable_size(size_of_val(data))?;
        let contents = bytemuck::cast_slice(data);
        let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents, usage: USAGE };
        Ok(self.device.create_buffer_init(&descriptor))
    }

    /// `size` in whole words, or an error if no binding can be that large.
    pub fn bindable_size(&self, size: usize) -> Result<u64> {
        let limits = self.device.limits();
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        ensure!(
            size as u64 <= most,
            "the input needs a buffer of {size} bytes, but this GPU binds {most}"
        );
        Ok((size as u64).next_multiple_of(4))
    }

    /// Submits what `record` records, and waits for it.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// The first `len` elements of `buffer`, which are whole words.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer, len: usize) -> Result<Vec<T>> {
        let size = (len * size_of::<T>()) as u64;
        if size == 0 {
            return Ok(Vec::new());
        }
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let (sender, receiver) = mpsc::channel();
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
                _ = sender.send(result);
            });
        })?;
        receiver.recv()??;
        Ok(bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..)?))
    }

    /// Compiles `entry` of `wgsl`, and gives each binding of group 0 that it uses a whole buffer.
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

    pub(crate) fn module(&self, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub(crate) fn bind_group(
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

/// The lines `adapter NAME` and `path PATH`.
impl fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.device.adapter_info();
        write!(formatter, "adapter {} on {}\npath {}", info.name, info.backend, self.context.path())
    }
}

/// A compute shader of an example's own, with its buffers.
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl Kernel {
    /// The workgroup size that [`record_in`](Self::record_in) assumes.
    pub const THREADS: usize = 256;

    /// Sets the pipeline and the bind group, for a dispatch of the caller's.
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
