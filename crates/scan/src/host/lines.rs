//! Scans, reductions and extremes of the lines of a host slice.

use bytemuck::{Pod, cast_slice};
use upsweep_kernels::internal::{Axis, ElementType, RoundTrip, SegmentSlices, shared_gpu};
use upsweep_kernels::{Context, Error, Plan, Slice};

use super::decode::{number, vector};
use crate::engine::load::KeySlice;
use crate::reduce::grouping::Grouping;
use crate::{Extremes, Number, Op, Point, Scan, Scanner};

/// How a host slice is cut into lines. Each case matches an option of [`Reduce`](crate::Reduce).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum By<'a> {
    /// The whole slice is one line.
    Whole,
    /// Each row of this length is a line.
    Rows(usize),
    /// The lines run along the middle axis of a row-major `[outer, length, inner]` tensor.
    Axis([usize; 3]),
    /// Each segment between two neighbouring offsets is a line.
    Segments(&'a [u32]),
    /// Each run of equal keys is a line. There is one key for each element.
    Key(&'a [u32]),
}

impl By<'_> {
    fn axis(self) -> Option<Axis> {
        match self {
            Self::Rows(length) => Some(Axis::Rows(length as u64)),
            Self::Axis(shape) => Some(Axis::Middle(shape.map(|size| size as u64))),
            _ => None,
        }
    }

    /// The offsets or the keys, which must be uploaded. The other cases have none.
    fn marks(&self) -> &[u32] {
        match self {
            Self::Segments(words) | Self::Key(words) => words,
            _ => &[],
        }
    }
}

/// Replaces each element by the combination of those before it in its line.
///
/// # Errors
/// Fails if `by` does not suit the data, if no device can be opened, or if the data passes the device's limits or its
/// memory.
pub async fn exclusive_scan_by<T: Number>(data: &mut [T], op: Op, by: By<'_>) -> Result<(), Error> {
    scan_by(data, op, by, false).await
}

/// Replaces each element by the combination of those up to and including it in its line.
///
/// # Errors
/// Fails if `by` does not suit the data, if no device can be opened, or if the data passes the device's limits or its
/// memory.
pub async fn inclusive_scan_by<T: Number>(data: &mut [T], op: Op, by: By<'_>) -> Result<(), Error> {
    scan_by(data, op, by, true).await
}

/// Combines the elements of each line. For [`By::Key`], [`unique`](super::unique) gives the key of each run.
///
/// # Errors
/// Fails if `by` does not suit the data, if no device can be opened, or if the data passes the device's limits or its
/// memory.
pub async fn reduce_by<T: Number>(data: &[T], op: Op, by: By<'_>) -> Result<Vec<T>, Error> {
    reduce_lines(data, by, |context, input, output, grouping| {
        Scanner::<T>::new(context, op)?.reduce(input, output).grouped(grouping).plan()
    })
    .await
}

/// Maps each element with `wgsl`, and combines the results in each line; see [`Scanner::map`]. The map cannot take
/// parameters.
///
/// # Errors
/// Fails if the map does not compile or its types do not match, if `by` does not suit the data, if no device can be
/// opened, or if the data passes the device's limits or its memory.
pub async fn map_reduce<E: Pod, T: Number>(
    data: &[E],
    wgsl: &str,
    op: Op,
    by: By<'_>,
) -> Result<Vec<T>, Error> {
    reduce_lines(data, by, |context, input, output, grouping| {
        Scanner::<T>::new(context, op)?
            .map::<E>(wgsl)?
            .reduce(input, output)
            .grouped(grouping)
            .plan()
    })
    .await
}

/// Returns the index of each line's lowest element within that line; see [`Extremes::argmin`].
///
/// # Errors
/// Fails if `by` does not suit the data, if no device can be opened, or if the data passes the device's limits or its
/// memory.
pub async fn argmin<T: Number>(data: &[T], by: By<'_>) -> Result<Vec<u32>, Error> {
    reduce_lines(data, by, |context, input, output, grouping| {
        Extremes::<T>::new(context)?.argmin(input, output).grouped(grouping).plan()
    })
    .await
}

/// Returns the index of each line's highest element within that line; see [`Extremes::argmax`].
///
/// # Errors
/// Fails if `by` does not suit the data, if no device can be opened, or if the data passes the device's limits or its
/// memory.
pub async fn argmax<T: Number>(data: &[T], by: By<'_>) -> Result<Vec<u32>, Error> {
    reduce_lines(data, by, |context, input, output, grouping| {
        Extremes::<T>::new(context)?.argmax(input, output).grouped(grouping).plan()
    })
    .await
}

/// Returns each line's minimum and maximum; see [`Extremes::min_max`].
///
/// # Errors
/// Fails if `by` does not suit the data, if no device can be opened, or if the data passes the device's limits or its
/// memory.
pub async fn min_max<T: Point>(data: &[T], by: By<'_>) -> Result<Vec<[T; 2]>, Error> {
    reduce_lines(data, by, |context, input, output, grouping| {
        Extremes::<T>::new(context)?.min_max(input, output).grouped(grouping).plan()
    })
    .await
}

async fn scan_by<T: Number>(
    data: &mut [T],
    op: Op,
    by: By<'_>,
    inclusive: bool,
) -> Result<(), Error> {
    let (context, queue) = shared_gpu().await?;
    let scanner = Scanner::<T>::new(&context, op)?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let input = trip.upload_and_read_back("data", cast_slice(data))?;
        let marks = trip.upload("by", cast_slice(by.marks()))?;
        let scan = Scan::<T>::new(&scanner.setup, Slice::new(&input, data.len()), inclusive);
        let marks = Slice::new(&marks, by.marks().len());
        match by {
            By::Rows(length) => scan.rows(length),
            By::Axis([outer, length, inner]) => scan.axis(outer, length, inner),
            By::Segments(_) => scan.segments(marks),
            By::Key(_) => scan.by_key::<u32>(marks),
            _ => scan,
        }
        .plan()
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    bytemuck::cast_slice_mut(data).copy_from_slice(results.get(0));
    Ok(())
}

/// Uploads the data, runs the reduction that `plan` builds from an input, an output and a grouping, and returns its
/// results.
async fn reduce_lines<E: Pod, R: Pod>(
    data: &[E],
    by: By<'_>,
    plan: impl for<'a> Fn(&Context, Slice<'a>, Slice<'a>, Grouping<'a>) -> Result<Plan, Error>,
) -> Result<Vec<R>, Error> {
    let (context, queue) = shared_gpu().await?;
    let axis = by.axis();
    let capacity = match (by, axis.map(|axis| axis.shape(data.len() as u64)).transpose()?) {
        (_, Some([outer, _, inner])) => outer.saturating_mul(inner),
        (By::Segments(offsets), _) => offsets.len().saturating_sub(1) as u64,
        (By::Key(_), _) => data.len() as u64,
        _ => 1,
    };
    let is_keyed = matches!(by, By::Key(_));
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (output, runs) =
            (trip.output::<R>("output", capacity)?, trip.output::<u32>("runs", 1)?);
        let input = trip.upload("data", cast_slice(data))?;
        let marks = trip.upload("by", cast_slice(by.marks()))?;
        let unique = trip.zeros("unique", if is_keyed { 4 * capacity } else { 0 })?;
        let marks = Slice::new(&marks, by.marks().len());
        let grouping = Grouping {
            axis,
            clamped: false,
            segments: matches!(by, By::Segments(_)).then_some(SegmentSlices::Offsets(marks)),
            keys: is_keyed.then(|| {
                (
                    KeySlice::of(marks, ElementType::of::<u32>()),
                    Slice::new(&unique, capacity),
                    Some(Slice::new(&runs, 1)),
                )
            }),
        };
        plan(&context, Slice::new(&input, data.len()), Slice::new(&output, capacity), grouping)
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    Ok(vector(results.get(0), if is_keyed { number(results.get(1)) } else { capacity as usize }))
}
