//! Stable, ascending sorts of slices in host memory, on a device that Upsweep opens on first use.
//!
//! Each call uploads the data, sorts it and reads it back. On native targets, the futures wait for the GPU while they
//! are polled.
//!
//! # Errors
//!
//! A call fails with [`Error::NoDevice`] if there is no GPU, with [`Error::Limit`] or [`Error::OutOfMemory`] if the
//! data is too large for it, with [`Error::Device`] if the device is lost, and with [`Error::TooShort`] if there are
//! fewer values than keys. The caller's data is then unchanged.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use upsweep_kernels::internal::{RoundTrip, shared_gpu};
use upsweep_kernels::{Error, Slice, wgpu};

use crate::{Key, Sorter};

/// Sorts `keys`.
///
/// # Errors
/// Fails as the [module](self#errors) describes.
pub async fn sort<K: Key>(keys: &mut [K]) -> Result<(), Error> {
    let (context, queue) = shared_gpu().await?;
    Sorter::<K>::new(context)?.sort_slice(&queue, keys).await
}

/// Sorts `keys`, and moves each value with its key.
///
/// # Errors
/// Fails as the [module](self#errors) describes.
pub async fn sort_pairs<K: Key, V: Pod>(keys: &mut [K], values: &mut [V]) -> Result<(), Error> {
    let (context, queue) = shared_gpu().await?;
    Sorter::new(context)?.sort_pairs_slice(&queue, keys, values).await
}

/// Returns the indices that would sort `keys`.
///
/// # Errors
/// Fails as the [module](self#errors) describes.
pub async fn argsort<K: Key>(keys: &[K]) -> Result<Vec<u32>, Error> {
    let (context, queue) = shared_gpu().await?;
    Sorter::<K>::new(context)?.argsort_slice(&queue, keys).await
}

impl<K: Key, V: Pod> Sorter<K, V> {
    /// Sorts a slice in host memory as [`sort`] does, but on this sorter's device.
    ///
    /// # Errors
    /// Fails as the module [`host`](self#errors) describes.
    pub async fn sort_slice(&self, queue: &wgpu::Queue, keys: &mut [K]) -> Result<(), Error> {
        let prepare = |trip: &mut RoundTrip<'_>| {
            let buffer = trip.upload_and_read_back("keys", cast_slice(keys))?;
            self.keys(Slice::new(&buffer, keys.len())).plan()
        };
        let results = RoundTrip::run(&self.context, queue, prepare).await?;
        cast_slice_mut(keys).copy_from_slice(results.get(0));
        Ok(())
    }

    /// Sorts slices in host memory as [`sort_pairs`] does, but on this sorter's device.
    ///
    /// # Errors
    /// Fails as the module [`host`](self#errors) describes.
    pub async fn sort_pairs_slice(
        &self,
        queue: &wgpu::Queue,
        keys: &mut [K],
        values: &mut [V],
    ) -> Result<(), Error> {
        let prepare = |trip: &mut RoundTrip<'_>| {
            let key_buffer = trip.upload_and_read_back("keys", cast_slice(keys))?;
            let value_buffer = trip.upload_and_read_back("values", cast_slice(values))?;
            self.pairs(Slice::new(&key_buffer, keys.len()), Slice::new(&value_buffer, values.len()))
                .plan()
        };
        let results = RoundTrip::run(&self.context, queue, prepare).await?;
        cast_slice_mut(keys).copy_from_slice(results.get(0));
        cast_slice_mut(values).copy_from_slice(results.get(1));
        Ok(())
    }

    /// Returns the indices that would sort a slice in host memory as [`argsort`] does, but on this sorter's device.
    ///
    /// # Errors
    /// Fails as the module [`host`](self#errors) describes.
    pub async fn argsort_slice(&self, queue: &wgpu::Queue, keys: &[K]) -> Result<Vec<u32>, Error> {
        let prepare = |trip: &mut RoundTrip<'_>| {
            let key_buffer = trip.upload("keys", cast_slice(keys))?;
            let index_buffer = trip.output::<u32>("indices", keys.len() as u64)?;
            let keys = Slice::new(&key_buffer, keys.len());
            self.argsort(keys, Slice::new(&index_buffer, keys.len())).output(keys).plan()
        };
        Ok(RoundTrip::run(&self.context, queue, prepare).await?.vector(0))
    }
}
