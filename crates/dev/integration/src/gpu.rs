//! An application's device, and its way to and from buffers.

use anyhow::{Result, anyhow};
use bytemuck::Pod;
use futures_channel::oneshot;
use upsweep_kernels::internal::strict;
use upsweep_scan::{Context, Path, Plan, requirements};
use wgpu::util::DeviceExt;

/// A device of its own instance.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub context: Context,
}

impl Gpu {
    /// Opens a device with default limits, or for `Path::Tuned` with the best that there are.
    pub async fn open(path: Path) -> Result<Self> {
        Self::open_with(path, |_| {}).await
    }

    /// Like [`open`](Self::open), after `adjust` has changed the descriptor.
    pub async fn open_with(
        path: Path,
        adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>),
    ) -> Result<Self> {
        let instance = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = wgpu::Instance::new(instance).request_adapter(&options).await?;
        let mut descriptor = wgpu::DeviceDescriptor::default();
        if path == Path::Tuned {
            let wanted = requirements(&adapter);
            descriptor.required_features = wanted.features;
            descriptor.required_limits = wanted.limits;
        }
        adjust(&mut descriptor);
        let (device, queue) = adapter.request_device(&descriptor).await?;
        Ok(Self { context: strict(&Context::probed(&device, &queue).await), device, queue })
    }

    /// A storage buffer that holds `data`.
    pub fn buffer<T: Pod>(&self, data: &[T]) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let contents = bytemuck::cast_slice(data);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// Submits `plans` in one compute pass.
    pub fn run(&self, plans: &[&Plan]) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        plans.iter().for_each(|plan| plan.record_in(&mut pass));
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    /// The whole of `buffer`, once all submitted work is done.
    pub async fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let (sender, receiver) = oneshot::channel();
        let (device, queue) = (&self.device, &self.queue);
        wgpu::util::DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), |bytes| {
            let _ = sender.send(bytes.map(|bytes| bytes.to_vec()));
        });
        #[cfg(not(target_family = "wasm"))]
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let bytes = receiver.await?.map_err(|error| anyhow!("cannot read a buffer: {error}"))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

/// `len` seeded random words, each masked with `mask`.
pub fn random_words(len: usize, mask: u32) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(len as u64 + u64::from(mask));
    (0..len).map(|_| rng.u32(..) & mask).collect()
}
