//! Uploads buffers, reads them back, and times GPU work with timestamp queries.
//!
//! The crate `wgpu-peers` compiles this same file against its own versions of wgpu, so that every wgpu library is
//! timed by the same code. Whatever differs between those versions comes from the parent module.

use std::sync::mpsc;

use anyhow::Result;

use super::{view, wait, wgpu};

/// The most bytes in one transfer. A larger staging buffer would take longer to allocate than to fill.
const PIECE: u64 = 32 << 20;

/// A device and its queue, with a staging buffer for read-backs.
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

/// Begins a compute pass that writes the time of its start at the index `start`, and that of its end at `end`.
pub(crate) fn timed_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    query_set: &wgpu::QuerySet,
    start: u32,
    end: Option<u32>,
) -> wgpu::ComputePass<'a> {
    let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(start),
        end_of_pass_write_index: end,
    });
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
}

impl Rig {
    pub(crate) fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let staging = create(&device, PIECE, wgpu::BufferUsages::MAP_READ);
        Self { device, queue, staging }
    }

    /// Creates a storage buffer of `size` zero bytes.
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

    /// Submits `commands`, and waits until the GPU has finished them.
    pub(crate) fn run(&self, commands: wgpu::CommandBuffer) -> Result<()> {
        self.queue.submit([commands]);
        wait(&self.device)
    }

    /// Reads the first `size` bytes of `buffer`, and calls `visit` on each piece in order.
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

    /// Times `work` that opens passes of its own, as [`Self::time`] does. The timestamps are those of two empty passes
    /// around the work, so the times include the cost of those passes.
    pub(crate) fn time_between_passes<T>(
        &self,
        runs: u32,
        restore: impl Fn(&mut wgpu::CommandEncoder),
        mut work: impl FnMut(&mut wgpu::CommandEncoder) -> Result<()>,
        exclusively: impl FnOnce() -> T,
    ) -> Result<Vec<f64>> {
        let stamped = |encoder: &mut wgpu::CommandEncoder, query_set: &wgpu::QuerySet, first| {
            timed_pass(encoder, query_set, first, None);
            work(encoder)?;
            timed_pass(encoder, query_set, first + 1, None);
            Ok(())
        };
        self.time(runs, restore, stamped, exclusively)
    }

    /// Runs `work` `runs` times, each time after an untimed `restore`, and returns the microseconds of each run.
    /// `work` is given a query set and an index. It must write its start time at that index, and its end at the next.
    ///
    /// All the runs go in one submission. `exclusively` is called just before that, and the guard that it returns is
    /// held until the GPU is done.
    pub(crate) fn time<T>(
        &self,
        runs: u32,
        restore: impl Fn(&mut wgpu::CommandEncoder),
        mut work: impl FnMut(&mut wgpu::CommandEncoder, &wgpu::QuerySet, u32) -> Result<()>,
        exclusively: impl FnOnce() -> T,
    ) -> Result<Vec<f64>> {
        let count = 2 * runs;
        let ty = wgpu::QueryType::Timestamp;
        let stamps =
            self.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for run in 0..runs {
            restore(&mut encoder);
            work(&mut encoder, &stamps, 2 * run)?;
        }
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = create(&self.device, 8 * u64::from(count), usage);
        encoder.resolve_query_set(&stamps, 0..count, &resolved, 0);
        let commands = encoder.finish();
        let guard = exclusively();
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
