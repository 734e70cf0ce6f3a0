//! The device that is being measured, and the means to run timed work on it.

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

/// The GPU that the benchmark runs on.
pub(crate) struct Card {
    pub(crate) rig: Arc<Rig>,
    pub(crate) info: wgpu::AdapterInfo,
    /// The context of the device's best path. A tuned kernel that does not build is an error in it, so that the
    /// portable path is never timed by mistake.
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

    /// Returns the portable path's context for `UpsweepPortable`, and otherwise the best path's.
    pub(crate) fn context(&self, implementation: Implementation) -> Context {
        match implementation {
            Implementation::UpsweepPortable => Context::portable(&self.rig.device),
            _ => self.best.clone(),
        }
    }

    pub(crate) fn heater(&self) -> Heater {
        Heater::start(self.rig.clone(), self.is_software())
    }

    /// Times `runs` passes that `record` fills, each by its own timestamps and after an untimed `restore`. Returns the
    /// microseconds of each.
    pub(crate) fn time_passes(
        &self,
        heater: &Heater,
        runs: u32,
        restore: impl Fn(&mut wgpu::CommandEncoder),
        record: impl Fn(&mut wgpu::ComputePass<'_>),
    ) -> Result<Vec<f64>> {
        let work = |encoder: &mut wgpu::CommandEncoder, query_set: &wgpu::QuerySet, first| {
            record(&mut rig::timed_pass(encoder, query_set, first, Some(first + 1)));
            Ok(())
        };
        self.rig.time(runs, restore, work, || heater.pause())
    }

    pub(crate) fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Returns the bytes in the largest operand that the device can bind.
    pub(crate) fn max_operand(&self) -> u64 {
        let limits = self.rig.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    pub(crate) fn describe(&self) -> String {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &self.info;
        format!("{name}, {backend:?}, {driver} {driver_info}, {} path", self.best.path())
    }
}

// `rig.rs` takes these two functions from its parent module, because they differ between versions of wgpu.
fn wait(device: &wgpu::Device) -> Result<()> {
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}

fn view(slice: &wgpu::BufferSlice<'_>) -> Result<wgpu::BufferView> {
    Ok(slice.get_mapped_range()?)
}
