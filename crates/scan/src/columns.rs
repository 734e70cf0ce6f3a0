//! Lays out a scan along an axis that is not the last.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Planner, Range};

use crate::kernel::{COLUMNS, Entry, ScanParams};
use crate::tiles::{Job, Part};

/// With this many columns a large GPU is full, and cutting the axis would only add a pass.
const ENOUGH_COLUMNS: u32 = 1 << 17;
const SHORT_CHUNK: u32 = 32;
/// Bounds the work of one thread.
const LONG_CHUNK: u32 = 2048;

/// A shape without a zero, whose product fits a `u32`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub(crate) outer: u32,
    pub(crate) length: u32,
    pub(crate) inner: u32,
}

impl Job {
    pub(crate) fn scan_columns(&self, planner: &mut Planner<'_>, axes: Axes) -> Result<(), Error> {
        let chunk = self.chunk(planner, axes);
        let chunks = workgroups(axes.length.into(), chunk)?;
        let mut partials = Range::NONE;
        if chunks > 1 {
            let above = self.over_partials(planner, axes.outer * chunks * axes.inner);
            partials = above.input;
            self.dispatch_columns(planner, Entry::ReduceColumns, axes, chunk, partials)?;
            above.scan_columns(planner, Axes { length: chunks, ..axes })?;
        }
        self.dispatch_columns(planner, Entry::ScanColumns, axes, chunk, partials)
    }

    fn row_size(&self, axes: Axes) -> u64 {
        4 * u64::from(self.kernel.stored_words()) * u64::from(axes.inner)
    }

    /// The rows that one thread walks. A chunk must fit a binding, and shorten the axis.
    fn chunk(&self, planner: &Planner<'_>, axes: Axes) -> u32 {
        let wanted =
            if axes.outer * axes.inner >= ENOUGH_COLUMNS { LONG_CHUNK } else { SHORT_CHUNK };
        let room =
            planner.profile().max_binding().saturating_sub(planner.profile().alignment().into());
        ((room / self.row_size(axes)).clamp(2, wanted.into()) as u32).min(axes.length)
    }

    /// Runs `entry` on every chunk, one binding's worth at a time.
    fn dispatch_columns(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        axes: Axes,
        chunk: u32,
        partials: Range,
    ) -> Result<(), Error> {
        let per_axis = u64::from(workgroups(axes.length.into(), chunk)?);
        let (inner, row_size) = (u64::from(axes.inner), self.row_size(axes));
        let start = |index: u64| {
            (index / per_axis * u64::from(axes.length) + index % per_axis * u64::from(chunk))
                * inner
        };
        let all = u64::from(axes.outer) * per_axis;
        let windows = if self.fits(planner) {
            vec![(0, all)]
        } else {
            planner.windows(all, 1, u64::from(chunk) * row_size, 0)?
        };
        for (first_chunk, chunks) in windows {
            let first = start(first_chunk);
            let part = Part {
                first,
                len: start(first_chunk + chunks) - first,
                partials: partials.part(first_chunk * row_size, chunks * row_size),
                chunks: chunks as u32,
                workgroups: workgroups(chunks * inner, COLUMNS.threads)?,
            };
            let params =
                ScanParams { length: axes.length, inner: axes.inner, chunk, ..self.params };
            Self { params, ..self.clone() }.dispatch(planner, entry, part)?;
        }
        Ok(())
    }
}
