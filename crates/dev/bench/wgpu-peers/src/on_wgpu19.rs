//! Runs wgpu_sort, which needs wgpu 0.19. That library always sorts pairs, so keys alone take it just as long.

#[path = "../../src/gpu/rig.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each version of wgpu")]
mod rig;

use std::io::Write;
use std::num::NonZeroU32;

use anyhow::{Context as _, Result};
use wgpu_sort::{GPUSorter, SortBuffers};
use wgpu19 as wgpu;

use crate::{Operand, Workload, on_wgpu30};
use rig::Rig;

pub(crate) struct WgpuSort {
    pub(crate) adapter_name: String,
    rig: Rig,
    sorter: GPUSorter,
}

pub(crate) struct Loaded<'a> {
    peer: &'a WgpuSort,
    /// The unsorted keys, and then the values if there are any.
    originals: Vec<(Operand, wgpu::Buffer)>,
    buffers: SortBuffers,
}

impl WgpuSort {
    pub(crate) fn open() -> Result<Self> {
        let backends = wgpu::util::backend_bits_from_env().unwrap_or(wgpu::Backends::PRIMARY);
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..Default::default() });
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options));
        let adapter = adapter.context("no GPU adapter")?;
        let descriptor = wgpu::DeviceDescriptor {
            label: None,
            required_features: wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor, None))?;
        let sorter = GPUSorter::new(&device, on_wgpu30::subgroup_size()?);
        Ok(Self { adapter_name: adapter.get_info().name, rig: Rig::new(device, queue), sorter })
    }

    pub(crate) fn load(&self, operands: Vec<Operand>) -> Result<Loaded<'_>> {
        let n = NonZeroU32::new((operands[0].size / 4) as u32).context("no keys")?;
        let upload = |operand: Operand| Ok((operand, self.rig.upload(&operand.read()?)?));
        let originals = operands.into_iter().map(upload).collect::<Result<_>>()?;
        let buffers = self.sorter.create_sort_buffers(&self.rig.device, n);
        Ok(Loaded { peer: self, originals, buffers })
    }
}

impl Loaded<'_> {
    fn operands(&self) -> impl Iterator<Item = (&(Operand, wgpu::Buffer), &wgpu::Buffer)> {
        self.originals.iter().zip([self.buffers.keys(), self.buffers.values()])
    }
}

impl Workload for Loaded<'_> {
    fn time(&mut self, runs: u32) -> Result<Vec<f64>> {
        let WgpuSort { rig, sorter, .. } = self.peer;
        let restore = |encoder: &mut wgpu::CommandEncoder| {
            for ((operand, original), buffer) in self.operands() {
                encoder.copy_buffer_to_buffer(original, 0, buffer, 0, operand.size);
            }
        };
        let sort = |encoder: &mut wgpu::CommandEncoder| {
            sorter.sort(encoder, &rig.queue, &self.buffers, None);
            Ok(())
        };
        rig.time_between_passes(runs, restore, sort, || ())
    }

    fn save(&self) -> Result<()> {
        self.operands().try_for_each(|((operand, _), buffer)| {
            let mut file = operand.output_file()?;
            self.peer.rig.read(buffer, operand.size, |piece| Ok(file.write_all(piece)?))
        })
    }
}

fn wait(device: &wgpu::Device) -> Result<()> {
    device.poll(wgpu::Maintain::Wait);
    Ok(())
}

fn view<'a>(slice: &wgpu::BufferSlice<'a>) -> Result<wgpu::BufferView<'a>> {
    Ok(slice.get_mapped_range())
}
