//! Uploads, read-backs and timed runs.
//!
//! The wgpu peers compile this file against their own versions of wgpu, so that one method times
//! everyone. What differs between versions comes from the parent module.

use std::sync::mpsc;

use anyhow::Result;

use super::{view, wait, wgpu};

/// Transfers go in pieces, because a large staging buffer costs more to allocate than to fill.
const PIECE: u64 = 32 << 20;

pub(crate) struct Rig {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    staging: wgpu::Buffer,
}

fn create(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

impl Rig {
    pub(crate) fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let staging = create(&device, PIECE, wgpu::BufferUsages::MAP_READ);
        Self { device, queue, staging }
    }

    /// A storage buffer of zeros.
    pub(crate) fn buffer(&self, size: u64) -> wgpu::Buffer {
        create(&self.device, size, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)
    }

    pub(crate) fn upload(&self, bytes: &[u8]) -> Result<wgpu::Buffer> {
        let buffer = self.buffer(bytes.len() as u64);
        for (index, piece) in (0..).zip(bytes.chunks(PIECE as usize)) {
            self.queue.write_buffer(&buffer, index * PIECE, piece);
            self.run(self.encode(|_| ()))?;
        }
        Ok(buffer)
    }

    pub(crate) fn encode(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> wgpu::CommandBuffer {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        encoder.finish()
    }

    pub(crate) fn run(&self, commands: wgpu::CommandBuffer) -> Result<()> {
        self.queue.submit([commands]);
        wait(&self.device)
    }

    /// Hands the first `size` bytes of `buffer` to `visit`, piece by piece.
    pub(crate) fn read(
        &self,
        buffer: &wgpu::Buffer,
        size: u64,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        for start in (0..size).step_by(PIECE as usize) {
            let len = PIECE.min(size - start);
            self.queue.submit([self.encode(|encoder| {
                encoder.copy_buffer_to_buffer(buffer, start, &self.staging, 0, len);
            })]);
            let piece = self.staging.slice(..len);
            let (sender, receiver) = mpsc::channel();
            piece.map_async(wgpu::MapMode::Read, move |result| _ = sender.send(result));
            wait(&self.device)?;
            receiver.recv()??;
            let visited = visit(&view(&piece)?);
            self.staging.unmap();
            visited?;
        }
        Ok(())
    }

    /// Microseconds of each of `runs` runs of `work`, each after an untimed `restore`. All runs go
    /// in one submit, which is made while the value of `alone` lives.
    pub(crate) fn time<T>(
        &self,
        runs: u32,
        restore: impl Fn(&mut wgpu::CommandEncoder),
        mut work: impl FnMut(&mut wgpu::CommandEncoder) -> Result<()>,
        alone: impl FnOnce() -> T,
    ) -> Result<Vec<f64>> {
        let count = 2 * runs;
        let ty = wgpu::QueryType::Timestamp;
        let stamps =
            self.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
        let stamp = |encoder: &mut wgpu::CommandEncoder, index| {
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set: &stamps,
                beginning_of_pass_write_index: Some(index),
                end_of_pass_write_index: None,
            });
            encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for run in 0..runs {
            restore(&mut encoder);
            stamp(&mut encoder, 2 * run);
            work(&mut encoder)?;
            stamp(&mut encoder, 2 * run + 1);
        }
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = create(&self.device, 8 * u64::from(count), usage);
        encoder.resolve_query_set(&stamps, 0..count, &resolved, 0);
        let commands = encoder.finish();
        let guard = alone();
        self.run(commands)?;
        drop(guard);

        let tick = f64::from(self.queue.get_timestamp_period()) / 1000.0;
        let mut times = Vec::new();
        self.read(&resolved, resolved.size(), |bytes| {
            let ticks = bytes.as_chunks().0.as_chunks().0.iter();
            times.extend(ticks.map(|&[start, end]| {
                u64::from_le_bytes(end).saturating_sub(u64::from_le_bytes(start)) as f64 * tick
            }));
            Ok(())
        })?;
        Ok(times)
    }
}
