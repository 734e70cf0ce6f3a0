//! Lays out a scan along an axis that is not the last.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Range};

use crate::kernel::{COLUMNS, Entry, ScanJob, ScanParams};
use crate::stage::Window;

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

/// A scan along the middle of these axes.
pub(crate) struct Columns<'a>(pub(crate) ScanJob<'a>, pub(crate) Axes);

impl Job for Columns<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self(job, axes) = &self;
        let chunks = workgroups(axes.length.into(), self.chunk(planner))?;
        if chunks == 1 {
            return self.dispatch(planner, Entry::ScanColumns, Range::NONE);
        }
        let len = axes.outer * chunks * axes.inner;
        let seeds = job.seeds(planner, len);
        self.dispatch(planner, Entry::ReduceColumns, seeds.output)?;
        planner.run(Columns(job.over_partials(&seeds, len), Axes { length: chunks, ..*axes }))?;
        self.dispatch(planner, Entry::ScanColumns, seeds.output)
    }
}

impl Columns<'_> {
    fn row_size(&self) -> u64 {
        4 * u64::from(self.0.words) * u64::from(self.1.inner)
    }

    /// The rows that one thread walks. A chunk must fit a binding, and shorten the axis.
    fn chunk(&self, planner: &Planner<'_>) -> u32 {
        let (Axes { outer, length, inner }, profile) = (self.1, planner.profile());
        let wanted = if outer * inner >= ENOUGH_COLUMNS { LONG_CHUNK } else { SHORT_CHUNK };
        let room = profile.max_binding().saturating_sub(profile.alignment().into());
        ((room / self.row_size()).clamp(2, wanted.into()) as u32).min(length)
    }

    /// Runs `entry` on every chunk, one binding's worth at a time.
    fn dispatch(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        partials: Range,
    ) -> Result<(), Error> {
        let (Self(job, Axes { outer, length, inner }), chunk) = (self, self.chunk(planner));
        let per_axis = u64::from(workgroups((*length).into(), chunk)?);
        let start = |index: u64| {
            let row = index / per_axis * u64::from(*length) + index % per_axis * u64::from(chunk);
            row * u64::from(*inner)
        };
        let (all, row_size) = (u64::from(*outer) * per_axis, self.row_size());
        let windows = match job.fits(planner) {
            true => vec![(0, all)],
            false => planner.windows(all, 1, u64::from(chunk) * row_size, 0)?,
        };
        for (first_chunk, chunks) in windows {
            let first = start(first_chunk);
            let window = Window { first, len: start(first_chunk + chunks) - first };
            let params = ScanParams {
                partials: partials.part(first_chunk * row_size, chunks * row_size),
                chunks: chunks as u32,
                length: *length,
                inner: *inner,
                chunk,
                ..Default::default()
            };
            let groups = workgroups(chunks * u64::from(*inner), COLUMNS.threads)?;
            let variant = job.variant(entry, planner.profile());
            planner.dispatch(variant, groups, job.arguments(entry, window, params))?;
        }
        Ok(())
    }
}
