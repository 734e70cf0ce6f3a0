//! Sorts of host slices, ascending and stable, on a device that Upsweep opens on first use.
//!
//! Each call uploads, runs and reads back. On an error the caller's data is unchanged: that is
//! [`Error::NoDevice`], [`Error::Limit`], [`Error::OutOfMemory`] or [`Error::Device`], or
//! [`Error::TooShort`] for fewer values than keys. On native targets the futures wait for the GPU
//! while they are polled.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use upsweep_kernels::internal::{HostJob, shared_gpu};
use upsweep_kernels::{Error, Slice, wgpu};

use crate::{Key, Sorter};

/// Sorts `keys`.
///
/// # Errors
/// See the [module](self).
pub async fn sort<K: Key>(keys: &mut [K]) -> Result<(), Error> {
    let (context, queue) = shared_gpu().await?;
    Sorter::<K>::new(context)?.sort_slice(&queue, keys).await
}

/// Sorts `keys`, and moves each value with its key.
///
/// # Errors
/// See the [module](self).
pub async fn sort_pairs<K: Key, V: Pod>(keys: &mut [K], values: &mut [V]) -> Result<(), Error> {
    let (context, queue) = shared_gpu().await?;
    Sorter::new(context)?.sort_pairs_slice(&queue, keys, values).await
}

/// The indices of `keys` in the order of their keys.
///
/// # Errors
/// See the [module](self).
pub async fn argsort<K: Key>(keys: &[K]) -> Result<Vec<u32>, Error> {
    let (context, queue) = shared_gpu().await?;
    Sorter::<K>::new(context)?.argsort_slice(&queue, keys).await
}

impl<K: Key, V: Pod> Sorter<K, V> {
    /// [`sort`] on this sorter's device.
    ///
    /// # Errors
    /// See [`host`](self).
    pub async fn sort_slice(&self, queue: &wgpu::Queue, keys: &mut [K]) -> Result<(), Error> {
        let prepare = |job: &mut HostJob<'_>| {
            let buffer = job.round_trip("keys", cast_slice(keys))?;
            self.keys(Slice::new(&buffer, keys.len())).plan()
        };
        let results = HostJob::run(&self.context, queue, prepare).await?;
        cast_slice_mut(keys).copy_from_slice(results.get(0));
        Ok(())
    }

    /// [`sort_pairs`] on this sorter's device.
    ///
    /// # Errors
    /// See [`host`](self).
    pub async fn sort_pairs_slice(
        &self,
        queue: &wgpu::Queue,
        keys: &mut [K],
        values: &mut [V],
    ) -> Result<(), Error> {
        let prepare = |job: &mut HostJob<'_>| {
            let key_buffer = job.round_trip("keys", cast_slice(keys))?;
            let value_buffer = job.round_trip("values", cast_slice(values))?;
            self.pairs(Slice::new(&key_buffer, keys.len()), Slice::new(&value_buffer, values.len()))
                .plan()
        };
        let results = HostJob::run(&self.context, queue, prepare).await?;
        cast_slice_mut(keys).copy_from_slice(results.get(0));
        cast_slice_mut(values).copy_from_slice(results.get(1));
        Ok(())
    }

    /// [`argsort`] on this sorter's device.
    ///
    /// # Errors
    /// See [`host`](self).
    pub async fn argsort_slice(&self, queue: &wgpu::Queue, keys: &[K]) -> Result<Vec<u32>, Error> {
        let prepare = |job: &mut HostJob<'_>| {
            let key_buffer = job.upload("keys", cast_slice(keys))?;
            let index_buffer = job.output::<u32>("indices", keys.len() as u64)?;
            let keys = Slice::new(&key_buffer, keys.len());
            self.argsort(keys, Slice::new(&index_buffer, keys.len())).output(keys).plan()
        };
        Ok(HostJob::run(&self.context, queue, prepare).await?.vector(0))
    }
}
