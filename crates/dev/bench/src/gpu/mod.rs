//! The device under test.

mod copy;
mod heater;
mod loaded;
mod rig;

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use upsweep_kernels::internal::strict;
use upsweep_kernels::{Context, requirements, wgpu};

pub(crate) use copy::CopyKernel;
pub(crate) use heater::Heater;
pub(crate) use loaded::Loaded;
pub(crate) use rig::Rig;

use crate::figure::Implementation;

pub(crate) struct Gpu {
    pub(crate) rig: Arc<Rig>,
    pub(crate) info: wgpu::AdapterInfo,
    best: Context,
}

impl Gpu {
    pub(crate) fn open() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options));
        let adapter = adapter.context("no GPU adapter")?;
        let info = adapter.get_info();
        let timestamps = wgpu::Features::TIMESTAMP_QUERY;
        ensure!(adapter.features().contains(timestamps), "{} has no timestamp queries", info.name);
        let wanted = requirements(&adapter);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wanted.features | timestamps,
            required_limits: wanted.limits,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let best = strict(&pollster::block_on(Context::probed(&device, &queue)));
        Ok(Self { best, rig: Arc::new(Rig::new(device, queue)), info })
    }

    /// The context of `upsweep` or of `upsweep_portable`.
    pub(crate) fn context(&self, implementation: Implementation) -> Context {
        match implementation {
            Implementation::UpsweepPortable => Context::portable(&self.rig.device),
            _ => self.best.clone(),
        }
    }

    pub(crate) fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Bytes in the largest operand.
    pub(crate) fn max_operand(&self) -> u64 {
        let limits = self.rig.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    pub(crate) fn describe(&self) -> String {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &self.info;
        format!("{name}, {backend:?}, {driver} {driver_info}, {} path", self.best.path())
    }
}

fn wait(device: &wgpu::Device) -> Result<()> {
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}

fn view(slice: &wgpu::BufferSlice<'_>) -> Result<wgpu::BufferView> {
    Ok(slice.get_mapped_range()?)
}
