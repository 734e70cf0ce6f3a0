//! Histograms of host slices, on a device that Upsweep opens on first use.
//!
//! Each call uploads, runs and reads back. Its errors are [`Error::NoDevice`], [`Error::Limit`],
//! [`Error::OutOfMemory`], [`Error::Device`] or a wrong argument; that device has none of your buffers, so
//! [`Bins::GpuEdges`] is one. On native targets the futures wait for the GPU while they are polled.

use bytemuck::cast_slice;
use upsweep_kernels::internal::{HostJob, shared_gpu};
use upsweep_kernels::{Error, Slice};

use crate::{Binner, Bins, Value, Weight};

/// How many of `data` fall in each bin.
///
/// # Errors
/// See the [module](self).
pub async fn histogram<T: Value>(data: &[T], bins: Bins<'_>) -> Result<Vec<u32>, Error> {
    run(data, bins, None).await
}

/// The sum of their weights in each bin.
///
/// # Errors
/// See the [module](self).
pub async fn weighted_histogram<T: Value, W: Weight>(
    data: &[T],
    bins: Bins<'_>,
    weights: &[W],
) -> Result<Vec<W>, Error> {
    run(data, bins, Some(weights)).await
}

async fn run<T: Value, W: Weight>(
    data: &[T],
    bins: Bins<'_>,
    weights: Option<&[W]>,
) -> Result<Vec<W>, Error> {
    if matches!(bins, Bins::GpuEdges(_)) {
        let reason = "they lie on another device: use `Bins::Edges`".into();
        return Err(Error::InvalidArgument { argument: "bins", reason });
    }
    let (number, (context, queue)) = (bins.number()?, shared_gpu().await?);
    let binner = Binner::<T>::new(&context)?;
    let prepare = |job: &mut HostJob<'_>| {
        let (counts, input) =
            (job.output::<W>("bins", number)?, job.upload("data", cast_slice(data))?);
        let histogram = binner.histogram(
            Slice::new(&input, data.len()),
            bins.clone(),
            Slice::new(&counts, number),
        );
        let Some(weights) = weights else { return histogram.plan() };
        let buffer = job.upload("weights", cast_slice(weights))?;
        histogram.weights::<W>(Slice::new(&buffer, weights.len())).plan()
    };
    Ok(HostJob::run(&context, &queue, prepare).await?.vector(0))
}
