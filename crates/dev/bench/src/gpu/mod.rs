//! The device under test.

mod copy;
mod heater;
mod loaded;
mod rig;

use std::sync::Arc;

use anyhow::Result;
use upsweep_kernels::internal::strict;
use upsweep_kernels::{Context, Path, wgpu};
use upsweep_testkit::Gpu;

pub(crate) use copy::CopyKernel;
pub(crate) use heater::Heater;
pub(crate) use loaded::Loaded;
pub(crate) use rig::Rig;

use crate::figure::Implementation;

pub(crate) struct Card {
    pub(crate) rig: Arc<Rig>,
    pub(crate) info: wgpu::AdapterInfo,
    best: Context,
}

impl Card {
    pub(crate) fn open() -> Result<Self> {
        let timed = |it: &mut wgpu::DeviceDescriptor<'_>| {
            it.required_features |= wgpu::Features::TIMESTAMP_QUERY
        };
        let Gpu { device, queue, context } = pollster::block_on(Gpu::request(Path::Tuned, timed))?;
        let info = device.adapter_info();
        Ok(Self { best: strict(&context), rig: Arc::new(Rig::new(device, queue)), info })
    }

    /// The context of `upsweep` or of `upsweep_portable`.
    pub(crate) fn context(&self, implementation: Implementation) -> Context {
        match implementation {
            Implementation::UpsweepPortable => Context::portable(&self.rig.device),
            _ => self.best.clone(),
        }
    }

    pub(crate) fn heater(&self) -> Heater {
        Heater::start(self.rig.clone(), self.is_software())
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
