//! Scans and reductions of a whole host slice.

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
use upsweep_kernels::internal::{RoundTrip, shared_gpu};
use upsweep_kernels::{Error, Slice, wgpu};

use crate::{Number, Op, Scan, Scanner};

/// Replaces each element by the combination of those before it, and returns the total.
///
/// # Errors
/// Fails if no device can be opened, or if the data passes the device's limits or its memory.
pub async fn exclusive_scan<T: Number>(data: &mut [T], op: Op) -> Result<T, Error> {
    let (context, queue) = shared_gpu().await?;
    Scanner::new(context, op)?.exclusive_slice(&queue, data).await
}

/// Replaces each element by the combination of those up to and including it, and returns the total.
///
/// # Errors
/// Fails if no device can be opened, or if the data passes the device's limits or its memory.
pub async fn inclusive_scan<T: Number>(data: &mut [T], op: Op) -> Result<T, Error> {
    let (context, queue) = shared_gpu().await?;
    Scanner::new(context, op)?.inclusive_slice(&queue, data).await
}

/// Returns the combination of all the elements.
///
/// # Errors
/// Fails if no device can be opened, or if the data passes the device's limits or its memory.
pub async fn reduce<T: Number>(data: &[T], op: Op) -> Result<T, Error> {
    let (context, queue) = shared_gpu().await?;
    Scanner::new(context, op)?.reduce_slice(&queue, data).await
}

impl<T: Pod> Scanner<T> {
    /// Does what [`exclusive_scan`] does, with this scanner's operator and on its device.
    ///
    /// # Errors
    /// Fails if the data passes the device's limits or its memory, or if the device reports an error.
    pub async fn exclusive_slice(&self, queue: &wgpu::Queue, data: &mut [T]) -> Result<T, Error> {
        self.scan_slice(queue, data, false).await
    }

    /// Does what [`inclusive_scan`] does, with this scanner's operator and on its device.
    ///
    /// # Errors
    /// Fails if the data passes the device's limits or its memory, or if the device reports an error.
    pub async fn inclusive_slice(&self, queue: &wgpu::Queue, data: &mut [T]) -> Result<T, Error> {
        self.scan_slice(queue, data, true).await
    }

    /// Does what [`reduce`] does, with this scanner's operator and on its device.
    ///
    /// # Errors
    /// Fails if the data passes the device's limits or its memory, or if the device reports an error.
    pub async fn reduce_slice(&self, queue: &wgpu::Queue, data: &[T]) -> Result<T, Error> {
        let prepare = |trip: &mut RoundTrip<'_>| {
            let total = trip.upload_and_read_back("total", bytes_of(&T::zeroed()))?;
            let input = trip.upload("data", cast_slice(data))?;
            self.reduce(Slice::new(&input, data.len()), Slice::new(&total, 1)).plan()
        };
        let results = RoundTrip::run(&self.setup.context, queue, prepare).await?;
        Ok(pod_read_unaligned(results.get(0)))
    }

    async fn scan_slice(
        &self,
        queue: &wgpu::Queue,
        data: &mut [T],
        inclusive: bool,
    ) -> Result<T, Error> {
        let prepare = |trip: &mut RoundTrip<'_>| {
            let total = trip.upload_and_read_back("total", bytes_of(&T::zeroed()))?;
            let input = trip.upload_and_read_back("data", cast_slice(data))?;
            Scan::<T>::new(&self.setup, Slice::new(&input, data.len()), inclusive)
                .total(Slice::new(&total, 1))
                .plan()
        };
        let results = RoundTrip::run(&self.setup.context, queue, prepare).await?;
        cast_slice_mut(data).copy_from_slice(results.get(1));
        Ok(pod_read_unaligned(results.get(0)))
    }
}
