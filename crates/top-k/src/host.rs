//! The operations on host slices, on a device that Upsweep opens on first use.
//!
//! Each works on the rows of `row_length` elements; for the whole slice, give its length. Each call uploads,
//! runs and reads back. Its errors are [`Error::NoDevice`], [`Error::Limit`], [`Error::OutOfMemory`],
//! [`Error::Device`] or a wrong argument. On native targets the futures wait for the GPU while they are polled.
//!
//! Floats compare as numbers: -0 equals +0, and every NaN is the largest key.

use bytemuck::cast_slice;
use upsweep_kernels::internal::{Axis, HostJob, shared_gpu};
use upsweep_kernels::{Error, Slice};
use upsweep_radix_sort::internal::Order;

use crate::ranks::Wanted;
use crate::{Key, Logit, Ranks, Sampler, Sampling, Selection};

/// The `k` largest keys of each row, and their indices in it; see [`TopK::largest`](crate::TopK::largest).
///
/// # Errors
/// See the [module](self).
pub async fn largest<K: Key>(
    data: &[K],
    k: usize,
    row_length: usize,
) -> Result<(Vec<K>, Vec<u32>), Error> {
    select(data, Order::of::<K>().descending(), k, row_length).await
}

/// The same for the smallest.
///
/// # Errors
/// See the [module](self).
pub async fn smallest<K: Key>(
    data: &[K],
    k: usize,
    row_length: usize,
) -> Result<(Vec<K>, Vec<u32>), Error> {
    select(data, Order::of::<K>(), k, row_length).await
}

/// The `k`-th smallest key of each row, where the smallest has a `k` of 1.
///
/// # Errors
/// See the [module](self).
pub async fn kth_smallest<K: Key>(
    data: &[K],
    k: usize,
    row_length: usize,
) -> Result<Vec<K>, Error> {
    rank(data, Order::of::<K>(), Wanted::Kth(k as u64), row_length).await
}

/// The same for the `k`-th largest.
///
/// # Errors
/// See the [module](self).
pub async fn kth_largest<K: Key>(data: &[K], k: usize, row_length: usize) -> Result<Vec<K>, Error> {
    rank(data, Order::of::<K>().descending(), Wanted::Kth(k as u64), row_length).await
}

/// The median of each row; see [`TopK::median`](crate::TopK::median).
///
/// # Errors
/// See the [module](self).
pub async fn median<K: Key>(data: &[K], row_length: usize) -> Result<Vec<K>, Error> {
    quantiles(data, &[0.5], row_length).await
}

/// The quantiles of each row; see [`TopK::quantiles`](crate::TopK::quantiles).
///
/// # Errors
/// See the [module](self).
pub async fn quantiles<K: Key>(
    data: &[K],
    fractions: &[f64],
    row_length: usize,
) -> Result<Vec<K>, Error> {
    rank(data, Order::of::<K>(), Wanted::Quantiles(fractions), row_length).await
}

/// A token for each row, which has an element of `settings` and one of `randoms`; see [`Sampler::sample`].
///
/// # Errors
/// See the [module](self).
pub async fn sample<T: Logit>(
    logits: &[T],
    settings: &[Sampling],
    randoms: &[u32],
    row_length: usize,
) -> Result<Vec<u32>, Error> {
    let (rows, (context, queue)) = (rows(logits, row_length)?, shared_gpu().await?);
    let prepare = |job: &mut HostJob<'_>| {
        let tokens = job.output::<u32>("tokens", rows)?;
        let input = job.upload("logits", cast_slice(logits))?;
        let (how, by) = (
            job.upload("settings", cast_slice(settings))?,
            job.upload("randoms", cast_slice(randoms))?,
        );
        let (how, by) = (Slice::new(&how, settings.len()), Slice::new(&by, randoms.len()));
        let sampler = Sampler::<T>::new(&context)?;
        sampler
            .sample(Slice::new(&input, logits.len()), how, by, Slice::new(&tokens, rows))
            .rows(row_length)
            .plan()
    };
    Ok(HostJob::run(&context, &queue, prepare).await?.vector(0))
}

fn rows<K>(data: &[K], row_length: usize) -> Result<u64, Error> {
    Ok(Axis::Rows(row_length as u64).shape(data.len() as u64)?[0])
}

async fn select<K: Key>(
    data: &[K],
    order: Order,
    k: usize,
    row_length: usize,
) -> Result<(Vec<K>, Vec<u32>), Error> {
    let (len, (context, queue)) =
        (rows(data, row_length)? * k.min(row_length) as u64, shared_gpu().await?);
    let prepare = |job: &mut HostJob<'_>| {
        let (values, indices) =
            (job.output::<K>("values", len)?, job.output::<u32>("indices", len)?);
        let input = job.upload("data", cast_slice(data))?;
        let slices =
            [Slice::new(&input, data.len()), Slice::new(&values, len), Slice::new(&indices, len)];
        Selection::new(&context, order, k as u64, slices).rows(row_length).plan()
    };
    let results = HostJob::run(&context, &queue, prepare).await?;
    Ok((results.vector(0), results.vector(1)))
}

async fn rank<K: Key>(
    data: &[K],
    order: Order,
    wanted: Wanted<'_>,
    row_length: usize,
) -> Result<Vec<K>, Error> {
    let len = rows(data, row_length)? * wanted.goals(row_length as u64)?.len() as u64;
    let (context, queue) = shared_gpu().await?;
    let prepare = |job: &mut HostJob<'_>| {
        let (values, input) =
            (job.output::<K>("values", len)?, job.upload("data", cast_slice(data))?);
        let (input, values) = (Slice::new(&input, data.len()), Slice::new(&values, len));
        Ranks::new(&context, order, wanted, input, values).rows(row_length).plan()
    };
    Ok(HostJob::run(&context, &queue, prepare).await?.vector(0))
}
