//! Runs lampshade, which needs wgpu 30, on the device and with the kernels that it picks for the adapter.

#[path = "../../src/gpu/rig.rs"]
mod rig;

use std::io::Write;

use ::wgpu;
use anyhow::{Context as _, Result, bail};
use lampshade::{Compactor, KeyValueSoaSorter, Reducer, Scanner, Sorter, U32Reduction};

use crate::{Operand, Workload};
use rig::Rig;

type Work = Box<dyn FnMut(&mut wgpu::CommandEncoder) -> Result<(), lampshade::Error>>;

pub(crate) struct Lampshade {
    pub(crate) context: lampshade::Context,
    rig: Rig,
}

pub(crate) struct Loaded<'a> {
    rig: &'a Rig,
    /// The written operands, each with its buffer and with what it holds at first.
    written: Vec<(Operand, wgpu::Buffer, Option<wgpu::Buffer>)>,
    work: Work,
}

impl Lampshade {
    pub(crate) fn open() -> Result<Self> {
        let context = pollster::block_on(lampshade::Context::init())?;
        Ok(Self { rig: Rig::new(context.device.clone(), context.queue.clone()), context })
    }

    pub(crate) fn load(&self, operation: &str, operands: Vec<Operand>) -> Result<Loaded<'_>> {
        let Self { context, rig } = self;
        let n = (operands[0].size / 4) as u32;
        let (mut buffers, mut written) = (Vec::new(), Vec::new());
        for operand in operands {
            let original = operand.is_read.then(|| rig.upload(&operand.read()?)).transpose()?;
            if operand.is_written {
                let buffer = rig.buffer(operand.size);
                buffers.push(buffer.clone());
                written.push((operand, buffer, original));
            } else {
                buffers.extend(original);
            }
        }
        let work: Work = match (operation, &buffers[..]) {
            ("scan", [_, _]) => {
                let mut scanner = Scanner::from_context(context);
                Box::new(move |encoder| {
                    scanner.record_exclusive_scan(encoder, &buffers[0], &buffers[1], n)
                })
            }
            ("reduce", [_, _]) => {
                let mut reducer = Reducer::from_context(context);
                Box::new(move |encoder| {
                    reducer.record_reduce(encoder, &buffers[0], &buffers[1], n, U32Reduction::Sum)
                })
            }
            ("select", [_, _, _, _]) => {
                let mut compactor = Compactor::from_context(context);
                Box::new(move |encoder| {
                    let [values, flags, output, kept] = std::array::from_fn(|at| &buffers[at]);
                    compactor.record_compact(encoder, values, flags, output, kept, n)
                })
            }
            // lampshade cannot sort keys in place, so it sorts from the original into the operand's buffer.
            ("sort_keys", [_]) => {
                let input = written[0].2.take().context("no keys")?;
                let mut sorter = Sorter::from_context(context);
                Box::new(move |encoder| sorter.record_sort(encoder, &input, &buffers[0], n))
            }
            ("sort_pairs", [keys, values]) => {
                let mut sorter = KeyValueSoaSorter::from_context(context);
                sorter.prepare_sort(keys, values, n)?;
                Box::new(move |encoder| {
                    sorter.record_reserved_sort(encoder, &buffers[0], &buffers[1], n)
                })
            }
            _ => bail!("lampshade has no {operation} of these operands"),
        };
        Ok(Loaded { rig, written, work })
    }
}

impl Workload for Loaded<'_> {
    fn time(&mut self, runs: u32) -> Result<Vec<f64>> {
        let restore = |encoder: &mut wgpu::CommandEncoder| {
            for (_, buffer, original) in &self.written {
                match original {
                    Some(original) => encoder.copy_buffer_to_buffer(original, 0, buffer, 0, None),
                    None => encoder.clear_buffer(buffer, 0, None),
                }
            }
        };
        self.rig.time_between_passes(runs, restore, |encoder| Ok((self.work)(encoder)?), || ())
    }

    fn save(&self) -> Result<()> {
        self.written.iter().try_for_each(|(operand, buffer, _)| {
            let mut file = operand.output_file()?;
            self.rig.read(buffer, operand.size, |piece| Ok(file.write_all(piece)?))
        })
    }
}

/// Returns the adapter's smallest subgroup size. wgpu_sort needs it, and wgpu 0.19 cannot report it.
pub(crate) fn subgroup_size() -> Result<u32> {
    Ok(pollster::block_on(lampshade::Context::init())?.adapter_info.subgroup_min_size)
}

fn wait(device: &wgpu::Device) -> Result<()> {
    Ok(device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
}

fn view(slice: &wgpu::BufferSlice<'_>) -> Result<wgpu::BufferView> {
    Ok(slice.get_mapped_range()?)
}
