//! Searches and merges of host slices in ascending order, on a device that Upsweep opens on first use.
//!
//! Floats compare as numbers, as they do in a sort: -0 equals +0, and every NaN is the highest key.
//!
//! Each call uploads its input, runs, and reads the result back. It can fail with [`Error::NoDevice`],
//! [`Error::Limit`], [`Error::OutOfMemory`] or [`Error::Device`]. On native targets the futures wait for the GPU
//! while they are polled.

use bytemuck::{Pod, cast_slice};
use upsweep_kernels::internal::{RoundTrip, shared_gpu};
use upsweep_kernels::{Error, Slice};

use crate::{Key, Merger, Searcher};

/// Returns, for each probe, how many of the sorted `keys` are less than it.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn lower_bounds<K: Key>(keys: &[K], probes: &[K]) -> Result<Vec<u32>, Error> {
    bounds(keys, probes, false).await
}

/// Returns, for each probe, how many of the sorted `keys` are less than or equal to it.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn upper_bounds<K: Key>(keys: &[K], probes: &[K]) -> Result<Vec<u32>, Error> {
    bounds(keys, probes, true).await
}

async fn bounds<K: Key>(keys: &[K], probes: &[K], is_upper: bool) -> Result<Vec<u32>, Error> {
    let (context, queue) = shared_gpu().await?;
    let searcher = Searcher::<K>::new(&context)?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let places = trip.output::<u32>("places", probes.len() as u64)?;
        let [sorted, sought] =
            [trip.upload("keys", cast_slice(keys))?, trip.upload("probes", cast_slice(probes))?];
        let [sought, places] = [&sought, &places].map(|it| Slice::new(it, probes.len()));
        let start = if is_upper { Searcher::upper_bounds } else { Searcher::lower_bounds };
        start(&searcher, Slice::new(&sorted, keys.len()), sought, places).plan()
    };
    Ok(RoundTrip::run(&context, &queue, prepare).await?.vector(0))
}

/// Merges the sorted keys of `a` and `b` into one sorted vector.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn merge<K: Key>(a: &[K], b: &[K]) -> Result<Vec<K>, Error> {
    let (context, queue) = shared_gpu().await?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let keys = Arrays::new(trip, a, b)?;
        let [a, b, output] = keys.slices();
        Merger::<K>::new(&context)?.keys(a, b, output).plan()
    };
    Ok(RoundTrip::run(&context, &queue, prepare).await?.vector(0))
}

/// Merges two sorted arrays, each given as its keys and their values. Among equal keys, those of `a` come first.
///
/// # Errors
/// Fails if an array has fewer values than keys, or if [`Merger`] does not support the size of `V`. The [module's
/// documentation](self) lists the errors of the device.
pub async fn merge_pairs<K: Key, V: Pod>(
    a: (&[K], &[V]),
    b: (&[K], &[V]),
) -> Result<(Vec<K>, Vec<V>), Error> {
    let (context, queue) = shared_gpu().await?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (keys, values) = (Arrays::new(trip, a.0, b.0)?, Arrays::new(trip, a.1, b.1)?);
        let [a, b, output] = [0, 1, 2].map(|at| (keys.slices()[at], values.slices()[at]));
        Merger::<K, V>::new(&context)?.pairs(a, b, output).plan()
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    let (keys, mut values) = (results.vector(0), results.vector(1));
    values.truncate(keys.len());
    Ok((keys, values))
}

/// A merge's two inputs and its output, with their lengths.
struct Arrays([(upsweep_kernels::wgpu::Buffer, usize); 3]);

impl Arrays {
    fn new<T: Pod>(trip: &mut RoundTrip<'_>, a: &[T], b: &[T]) -> Result<Self, Error> {
        let len = a.len() + b.len();
        Ok(Self([
            (trip.upload("a", cast_slice(a))?, a.len()),
            (trip.upload("b", cast_slice(b))?, b.len()),
            (trip.output::<T>("output", len as u64)?, len),
        ]))
    }

    fn slices(&self) -> [Slice<'_>; 3] {
        self.0.each_ref().map(|(buffer, len)| Slice::new(buffer, *len))
    }
}
