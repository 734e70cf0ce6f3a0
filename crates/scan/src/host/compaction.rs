//! Compactions and expansions of host slices.

use bytemuck::{Pod, cast_slice};
use upsweep_kernels::internal::{ReadBacks, RoundTrip, shared_gpu};
use upsweep_kernels::{Context, Error, Plan, Slice};

use super::decode::{number, vector};
use crate::{Compactor, Expander};

/// Returns the elements whose flag is set.
///
/// # Errors
/// Fails if there are fewer flags than elements, if a [`Compactor`] refuses `T`, if no device can be opened, or if
/// the data passes the device's limits or its memory.
pub async fn select<T: Pod>(data: &[T], flags: &[bool]) -> Result<Vec<T>, Error> {
    let compacted = compact(data, flags, |context, [values, flags, output, kept]| {
        Compactor::<T>::new(context)?.select(values, flags, output, kept).byte_flags().plan()
    });
    compacted.await.map(kept_part)
}

/// Returns the elements for which the predicate in `wgsl` holds; see [`Compactor::with_predicate`]. The predicate
/// cannot take parameters.
///
/// # Errors
/// Fails if the predicate does not compile or its types do not match, if no device can be opened, or if the data
/// passes the device's limits or its memory.
pub async fn select_if<T: Pod>(data: &[T], wgsl: &str) -> Result<Vec<T>, Error> {
    let compacted = compact(data, &[], |context, [values, _, output, kept]| {
        Compactor::<T>::with_predicate(context, wgsl)?.select(values, output, kept).plan()
    });
    compacted.await.map(kept_part)
}

/// Moves the elements for which the predicate in `wgsl` holds to the front, and returns their number. Both sides keep
/// their order.
///
/// # Errors
/// Fails if the predicate does not compile or its types do not match, if no device can be opened, or if the data
/// passes the device's limits or its memory.
pub async fn partition<T: Pod>(data: &mut [T], wgsl: &str) -> Result<usize, Error> {
    let compacted = compact(data, &[], |context, [values, _, output, kept]| {
        Compactor::<T>::with_predicate(context, wgsl)?.partition(values, output, kept).plan()
    });
    let results = compacted.await?;
    data.copy_from_slice(&vector(results.get(0), data.len()));
    Ok(number(results.get(1)))
}

/// Returns the last element of each run of equal ones; [`Compactor`] says how types compare.
///
/// # Errors
/// Fails if a [`Compactor`] refuses `T`, if no device can be opened, or if the data passes the device's limits
/// or its memory.
pub async fn unique<T: Pod>(data: &[T]) -> Result<Vec<T>, Error> {
    let compacted = compact(data, &[], |context, [values, _, output, kept]| {
        Compactor::<T>::new(context)?.unique(values, output, kept).plan()
    });
    compacted.await.map(kept_part)
}

/// Returns each output's owner, and its rank among that owner's outputs; see [`Expander::expand`].
///
/// # Errors
/// Fails if no device can be opened, or if the counts or the outputs pass the device's limits or its memory.
pub async fn expand(counts: &[u32]) -> Result<(Vec<u32>, Vec<u32>), Error> {
    let (context, queue) = shared_gpu().await?;
    let capacity: u64 = counts.iter().map(|&count| u64::from(count)).sum();
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (owners, ranks) =
            (trip.output::<u32>("owners", capacity)?, trip.output::<u32>("ranks", capacity)?);
        let (input, total) = (trip.upload("counts", cast_slice(counts))?, trip.zeros("total", 4)?);
        Expander::new(&context)?
            .expand(
                Slice::new(&input, counts.len()),
                Slice::new(&owners, capacity),
                Slice::new(&total, 1),
            )
            .ranks(Slice::new(&ranks, capacity))
            .plan()
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    Ok((vector(results.get(0), capacity as usize), vector(results.get(1), capacity as usize)))
}

/// Returns the part of a compaction's output that was written.
fn kept_part<T: Pod>(results: ReadBacks) -> Vec<T> {
    vector(results.get(0), number(results.get(1)))
}

/// Uploads the data and the flags, and runs the compaction that `plan` builds from the values, the flags, an output and
/// `kept`. Reads back the output and `kept`.
async fn compact<T: Pod>(
    data: &[T],
    flags: &[bool],
    plan: impl Fn(&Context, [Slice<'_>; 4]) -> Result<Plan, Error>,
) -> Result<ReadBacks, Error> {
    let (context, queue) = shared_gpu().await?;
    let len = data.len();
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (output, kept) =
            (trip.output::<T>("output", len as u64)?, trip.output::<u32>("kept", 1)?);
        let (values, bytes) =
            (trip.upload("data", cast_slice(data))?, trip.upload("flags", cast_slice(flags))?);
        let operands = [(&values, len), (&bytes, flags.len()), (&output, len), (&kept, 1)];
        plan(&context, operands.map(|(buffer, len)| Slice::new(buffer, len)))
    };
    RoundTrip::run(&context, &queue, prepare).await
}
