//! Top-k, quantiles and sampling of host slices, on a device that Upsweep opens on first use.
//!
//! Each function works on rows of `row_length` elements. To take the whole slice as one row, give its length.
//! Floats compare as numbers: -0 equals +0, and every NaN is the largest key.
//!
//! Each call uploads its input, runs, and reads the result back. Besides a wrong argument, it can fail with
//! [`Error::NoDevice`], [`Error::Limit`], [`Error::OutOfMemory`] or [`Error::Device`]. On native targets the
//! futures wait for the GPU while they are polled.

use bytemuck::cast_slice;
use upsweep_kernels::internal::{Axis, RoundTrip, shared_gpu};
use upsweep_kernels::{Error, Slice};
use upsweep_radix_sort::internal::Order;

use crate::ranks::Wanted;
use crate::{Key, Logit, Ranks, Sampler, Sampling, Selection};

/// Returns the `k` largest keys of each row, the largest first, and their indices in the row; see
/// [`TopK::largest`](crate::TopK::largest).
///
/// # Errors
/// Fails if `k` is more than `row_length`, or if `row_length` does not divide the length of `data`. The [module's
/// documentation](self) lists the errors of the device.
pub async fn largest<K: Key>(
    data: &[K],
    k: usize,
    row_length: usize,
) -> Result<(Vec<K>, Vec<u32>), Error> {
    select(data, Order::of::<K>().descending(), k, row_length).await
}

/// Returns the `k` smallest keys of each row, the smallest first, and their indices in the row.
///
/// # Errors
/// Fails if `k` is more than `row_length`, or if `row_length` does not divide the length of `data`. The [module's
/// documentation](self) lists the errors of the device.
pub async fn smallest<K: Key>(
    data: &[K],
    k: usize,
    row_length: usize,
) -> Result<(Vec<K>, Vec<u32>), Error> {
    select(data, Order::of::<K>(), k, row_length).await
}

/// Returns the `k`-th smallest key of each row. A `k` of 1 gives the smallest.
///
/// # Errors
/// Fails if `k` is 0 or more than `row_length`, or if `row_length` does not divide the length of `data`. The
/// [module's documentation](self) lists the errors of the device.
pub async fn kth_smallest<K: Key>(
    data: &[K],
    k: usize,
    row_length: usize,
) -> Result<Vec<K>, Error> {
    rank(data, Order::of::<K>(), Wanted::Kth(k as u64), row_length).await
}

/// Returns the `k`-th largest key of each row. A `k` of 1 gives the largest.
///
/// # Errors
/// Fails if `k` is 0 or more than `row_length`, or if `row_length` does not divide the length of `data`. The
/// [module's documentation](self) lists the errors of the device.
pub async fn kth_largest<K: Key>(data: &[K], k: usize, row_length: usize) -> Result<Vec<K>, Error> {
    rank(data, Order::of::<K>().descending(), Wanted::Kth(k as u64), row_length).await
}

/// Returns the median of each row; see [`TopK::median`](crate::TopK::median).
///
/// # Errors
/// Fails if `row_length` does not divide the length of `data`. The [module's documentation](self) lists the errors
/// of the device.
pub async fn median<K: Key>(data: &[K], row_length: usize) -> Result<Vec<K>, Error> {
    quantiles(data, &[0.5], row_length).await
}

/// Returns, row after row, a quantile for each of the `fractions`; see [`TopK::quantiles`](crate::TopK::quantiles).
///
/// # Errors
/// Fails if a fraction is not between 0 and 1, if there are more than 1,024, or if `row_length` does not divide the
/// length of `data`. The [module's documentation](self) lists the errors of the device.
pub async fn quantiles<K: Key>(
    data: &[K],
    fractions: &[f64],
    row_length: usize,
) -> Result<Vec<K>, Error> {
    rank(data, Order::of::<K>(), Wanted::Quantiles(fractions), row_length).await
}

/// Draws a token from each row of `logits`; see [`Sampler::sample`]. Each row takes one element of `settings` and
/// one of `randoms`.
///
/// # Errors
/// Fails if `row_length` is over 2^20 or does not divide the length of `logits`, or if there are fewer `settings`
/// or `randoms` than rows. The [module's documentation](self) lists the errors of the device.
pub async fn sample<T: Logit>(
    logits: &[T],
    settings: &[Sampling],
    randoms: &[u32],
    row_length: usize,
) -> Result<Vec<u32>, Error> {
    let (rows, (context, queue)) = (rows(logits, row_length)?, shared_gpu().await?);
    let prepare = |trip: &mut RoundTrip<'_>| {
        let tokens = trip.output::<u32>("tokens", rows)?;
        let input = trip.upload("logits", cast_slice(logits))?;
        let (settings_buffer, randoms_buffer) = (
            trip.upload("settings", cast_slice(settings))?,
            trip.upload("randoms", cast_slice(randoms))?,
        );
        let settings = Slice::new(&settings_buffer, settings.len());
        let randoms = Slice::new(&randoms_buffer, randoms.len());
        let sampler = Sampler::<T>::new(&context)?;
        sampler
            .sample(Slice::new(&input, logits.len()), settings, randoms, Slice::new(&tokens, rows))
            .rows(row_length)
            .plan()
    };
    Ok(RoundTrip::run(&context, &queue, prepare).await?.vector(0))
}

/// Returns the number of rows in `data`, or an error if it is not a whole number.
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
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (values, indices) =
            (trip.output::<K>("values", len)?, trip.output::<u32>("indices", len)?);
        let input = trip.upload("data", cast_slice(data))?;
        let slices =
            [Slice::new(&input, data.len()), Slice::new(&values, len), Slice::new(&indices, len)];
        Selection::new(&context, order.clone(), k as u64, slices, 1).rows(row_length).plan()
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    Ok((results.vector(0), results.vector(1)))
}

async fn rank<K: Key>(
    data: &[K],
    order: Order,
    wanted: Wanted<'_>,
    row_length: usize,
) -> Result<Vec<K>, Error> {
    let len = rows(data, row_length)? * wanted.results(row_length as u64)?;
    let (context, queue) = shared_gpu().await?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (values, input) =
            (trip.output::<K>("values", len)?, trip.upload("data", cast_slice(data))?);
        let (input, values) = (Slice::new(&input, data.len()), Slice::new(&values, len));
        Ranks::new(&context, order.clone(), wanted, input, (values, None)).rows(row_length).plan()
    };
    Ok(RoundTrip::run(&context, &queue, prepare).await?.vector(0))
}
