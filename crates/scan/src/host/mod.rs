//! The operations on host slices, on a device that Upsweep opens on first use.
//!
//! Each call uploads, runs and reads back. On an error the caller's data is unchanged: that is
//! [`Error::NoDevice`], [`Error::Limit`], [`Error::OutOfMemory`], [`Error::Device`] or a wrong
//! argument. On native targets the futures wait for the GPU while they are polled.

mod compaction;
mod lines;

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
pub use compaction::{expand, partition, select, select_if, unique};
pub use lines::{
    By, argmax, argmin, exclusive_scan_by, inclusive_scan_by, map_reduce, min_max, reduce_by,
};
use upsweep_kernels::internal::{HostJob, shared_gpu};
use upsweep_kernels::{Error, Slice, wgpu};

use crate::{Number, Op, Scan, Scanner};

/// Replaces each element by the combination of those before it, and returns the total.
///
/// # Errors
/// See the [module](self).
pub async fn exclusive_scan<T: Number>(data: &mut [T], op: Op) -> Result<T, Error> {
    let (context, queue) = shared_gpu().await?;
    Scanner::new(context, op)?.exclusive_slice(&queue, data).await
}

/// Replaces each element by the combination of those up to it, and returns the total.
///
/// # Errors
/// See the [module](self).
pub async fn inclusive_scan<T: Number>(data: &mut [T], op: Op) -> Result<T, Error> {
    let (context, queue) = shared_gpu().await?;
    Scanner::new(context, op)?.inclusive_slice(&queue, data).await
}

/// Combines all the elements.
///
/// # Errors
/// See the [module](self).
pub async fn reduce<T: Number>(data: &[T], op: Op) -> Result<T, Error> {
    let (context, queue) = shared_gpu().await?;
    Scanner::new(context, op)?.reduce_slice(&queue, data).await
}

impl<T: Pod> Scanner<T> {
    /// [`exclusive_scan`] on this scanner's device.
    ///
    /// # Errors
    /// See [`host`](self).
    pub async fn exclusive_slice(&self, queue: &wgpu::Queue, data: &mut [T]) -> Result<T, Error> {
        self.scan_slice(queue, data, false).await
    }

    /// [`inclusive_scan`] on this scanner's device.
    ///
    /// # Errors
    /// See [`host`](self).
    pub async fn inclusive_slice(&self, queue: &wgpu::Queue, data: &mut [T]) -> Result<T, Error> {
        self.scan_slice(queue, data, true).await
    }

    /// [`reduce`] on this scanner's device.
    ///
    /// # Errors
    /// See [`host`](self).
    pub async fn reduce_slice(&self, queue: &wgpu::Queue, data: &[T]) -> Result<T, Error> {
        let prepare = |job: &mut HostJob<'_>| {
            let total = job.round_trip("total", bytes_of(&T::zeroed()))?;
            let input = job.upload("data", cast_slice(data))?;
            self.reduce(Slice::new(&input, data.len()), Slice::new(&total, 1)).plan()
        };
        let results = HostJob::run(&self.context, queue, prepare).await?;
        Ok(pod_read_unaligned(results.get(0)))
    }

    async fn scan_slice(
        &self,
        queue: &wgpu::Queue,
        data: &mut [T],
        inclusive: bool,
    ) -> Result<T, Error> {
        let prepare = |job: &mut HostJob<'_>| {
            let total = job.round_trip("total", bytes_of(&T::zeroed()))?;
            let input = job.round_trip("data", cast_slice(data))?;
            Scan::new(self, Slice::new(&input, data.len()), inclusive)
                .total(Slice::new(&total, 1))
                .plan()
        };
        let results = HostJob::run(&self.context, queue, prepare).await?;
        cast_slice_mut(data).copy_from_slice(results.get(1));
        Ok(pod_read_unaligned(results.get(0)))
    }
}

/// The first `len` elements of what was read back.
fn vector<T: Pod>(bytes: &[u8], len: usize) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).take(len).map(pod_read_unaligned).collect()
}

fn number(bytes: &[u8]) -> usize {
    pod_read_unaligned::<u32>(bytes) as usize
}
