//! Histograms of host slices, on a device that Upsweep opens on first use.
//!
//! Each call uploads its input, runs, and reads the result back. Besides a wrong argument, it can fail with
//! [`Error::NoDevice`], [`Error::Limit`], [`Error::OutOfMemory`] or [`Error::Device`]. None of your buffers is on
//! that device, so [`Bins::GpuEdges`] is refused. On native targets the futures wait for the GPU while they are
//! polled.

use bytemuck::cast_slice;
use upsweep_kernels::internal::{RoundTrip, shared_gpu};
use upsweep_kernels::{Error, Slice};

use crate::{Binner, Bins, Value, Weight};

/// Returns how many elements of `data` fall in each bin.
///
/// # Errors
/// Fails if `bins` is invalid or is [`Bins::GpuEdges`]. The [module's documentation](self) lists the errors of the
/// device.
pub async fn histogram<T: Value>(data: &[T], bins: Bins<'_>) -> Result<Vec<u32>, Error> {
    run(data, bins, None).await
}

/// Returns, for each bin, the sum of the `weights` of the elements of `data` that fall in it.
///
/// # Errors
/// Fails if `bins` is invalid or is [`Bins::GpuEdges`], or if there are fewer weights than elements. The [module's
/// documentation](self) lists the errors of the device.
pub async fn weighted_histogram<T: Value, W: Weight>(
    data: &[T],
    bins: Bins<'_>,
    weights: &[W],
) -> Result<Vec<W>, Error> {
    run(data, bins, Some(weights)).await
}

/// Returns the counts and the edges of `bins` even bins that span `data`, as `numpy.histogram` does; see
/// [`Bins::FromData`].
///
/// # Errors
/// Fails if `bins` is 0. The [module's documentation](self) lists the errors of the device.
pub async fn histogram_with_edges<T: Value>(
    data: &[T],
    bins: u32,
) -> Result<(Vec<u32>, Vec<f64>), Error> {
    let (number, (context, queue)) = (Bins::FromData(bins).number()?, shared_gpu().await?);
    let binner = Binner::<T>::new(&context)?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (counts, edges) =
            (trip.output::<u32>("bins", number)?, trip.output::<f64>("bins", number + 1)?);
        let input = trip.upload("data", cast_slice(data))?;
        binner
            .histogram(
                Slice::new(&input, data.len()),
                Bins::FromData(bins),
                Slice::new(&counts, number),
            )
            .output_edges(Slice::new(&edges, number + 1))
            .plan()
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    Ok((results.vector(0), results.vector(1)))
}

async fn run<T: Value, W: Weight>(
    data: &[T],
    bins: Bins<'_>,
    weights: Option<&[W]>,
) -> Result<Vec<W>, Error> {
    if matches!(bins, Bins::GpuEdges(_)) {
        let reason = "the edges are in a buffer on another device: use `Bins::Edges`".into();
        return Err(Error::InvalidArgument { argument: "bins", reason });
    }
    let (number, (context, queue)) = (bins.number()?, shared_gpu().await?);
    let binner = Binner::<T>::new(&context)?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (counts, input) =
            (trip.output::<W>("bins", number)?, trip.upload("data", cast_slice(data))?);
        let histogram = binner.histogram(
            Slice::new(&input, data.len()),
            bins.clone(),
            Slice::new(&counts, number),
        );
        let Some(weights) = weights else { return histogram.plan() };
        let buffer = trip.upload("weights", cast_slice(weights))?;
        histogram.weights::<W>(Slice::new(&buffer, weights.len())).plan()
    };
    Ok(RoundTrip::run(&context, &queue, prepare).await?.vector(0))
}
