//! Scans, reductions and extremes of the lines of a host slice.

use bytemuck::{Pod, cast_slice};
use upsweep_kernels::internal::{Axis, ElementType, HostJob, Marks, shared_gpu};
use upsweep_kernels::{Context, Error, Plan, Slice};

use super::{number, vector};
use crate::grouping::Grouping;
use crate::options::KeySlice;
use crate::{Extremes, Number, Op, Point, Scan, Scanner};

/// How a host slice is cut into lines. Each is the option of [`Reduce`](crate::Reduce) of that name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum By<'a> {
    /// It is one line.
    Whole,
    /// Rows of this length.
    Rows(usize),
    /// The middle axis of `[outer, length, inner]`.
    Axis([usize; 3]),
    /// The segments between these offsets.
    Segments(&'a [u32]),
    /// Runs of equal keys.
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

    /// The offsets or the keys.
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
/// See the [module](super).
pub async fn exclusive_scan_by<T: Number>(data: &mut [T], op: Op, by: By<'_>) -> Result<(), Error> {
    scan_by(data, op, by, false).await
}

/// Replaces each element by the combination of those up to it in its line.
///
/// # Errors
/// See the [module](super).
pub async fn inclusive_scan_by<T: Number>(data: &mut [T], op: Op, by: By<'_>) -> Result<(), Error> {
    scan_by(data, op, by, true).await
}

/// Combines the elements of each line. [`unique`](super::unique) gives the keys of runs.
///
/// # Errors
/// See the [module](super).
pub async fn reduce_by<T: Number>(data: &[T], op: Op, by: By<'_>) -> Result<Vec<T>, Error> {
    reduce_lines(data, by, |context, input, output, grouping| {
        Scanner::<T>::new(context, op)?.reduce(input, output).grouped(grouping).plan()
    })
    .await
}

/// Combines, in each line, what `wgsl` makes of the elements; see [`Scanner::map`]. It has no parameters.
///
/// # Errors
/// Those of that, and see the [module](super).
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

/// Where each line's lowest element lies in it; see [`Extremes::argmin`].
///
/// # Errors
/// See the [module](super).
pub async fn argmin<T: Number>(data: &[T], by: By<'_>) -> Result<Vec<u32>, Error> {
    reduce_lines(data, by, |context, input, output, grouping| {
        Extremes::<T>::new(context)?.argmin(input, output).grouped(grouping).plan()
    })
    .await
}

/// Where each line's highest element lies in it; see [`Extremes::argmax`].
///
/// # Errors
/// See the [module](super).
pub async fn argmax<T: Number>(data: &[T], by: By<'_>) -> Result<Vec<u32>, Error> {
    reduce_lines(data, by, |context, input, output, grouping| {
        Extremes::<T>::new(context)?.argmax(input, output).grouped(grouping).plan()
    })
    .await
}

/// Each line's minimum and maximum; see [`Extremes::min_max`].
///
/// # Errors
/// See the [module](super).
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
    let prepare = |job: &mut HostJob<'_>| {
        let input = job.round_trip("data", cast_slice(data))?;
        let marks = job.upload("by", cast_slice(by.marks()))?;
        let scan = Scan::new(&scanner, Slice::new(&input, data.len()), inclusive);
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
    let results = HostJob::run(&context, &queue, prepare).await?;
    bytemuck::cast_slice_mut(data).copy_from_slice(results.get(0));
    Ok(())
}

/// Runs the reduction that `plan` makes of an input, an output and the lines.
async fn reduce_lines<E: Pod, R: Pod>(
    data: &[E],
    by: By<'_>,
    plan: impl for<'a> Fn(&Context, Slice<'a>, Slice<'a>, Grouping<'a>) -> Result<Plan, Error>,
) -> Result<Vec<R>, Error> {
    let (context, queue) = shared_gpu().await?;
    let axis = by.axis();
    let room = match (by, axis.map(|axis| axis.shape(data.len() as u64)).transpose()?) {
        (_, Some([outer, _, inner])) => outer.saturating_mul(inner),
        (By::Segments(offsets), _) => offsets.len().saturating_sub(1) as u64,
        (By::Key(_), _) => data.len() as u64,
        _ => 1,
    };
    let is_keyed = matches!(by, By::Key(_));
    let prepare = |job: &mut HostJob<'_>| {
        let (output, runs) = (job.output::<R>("output", room)?, job.output::<u32>("runs", 1)?);
        let input = job.upload("data", cast_slice(data))?;
        let marks = job.upload("by", cast_slice(by.marks()))?;
        let unique = job.zeros("unique", if is_keyed { 4 * room } else { 0 })?;
        let marks = Slice::new(&marks, by.marks().len());
        let grouping = Grouping {
            axis,
            clamped: false,
            segments: matches!(by, By::Segments(_)).then_some(Marks::Offsets(marks)),
            keys: is_keyed.then(|| {
                (
                    KeySlice::of(marks, ElementType::of::<u32>()),
                    Slice::new(&unique, room),
                    Slice::new(&runs, 1),
                )
            }),
        };
        plan(&context, Slice::new(&input, data.len()), Slice::new(&output, room), grouping)
    };
    let results = HostJob::run(&context, &queue, prepare).await?;
    Ok(vector(results.get(0), if is_keyed { number(results.get(1)) } else { room as usize }))
}
