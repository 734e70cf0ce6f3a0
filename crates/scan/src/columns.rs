//! Lays out a scan along an axis that is not the last.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Range};

use crate::kernel::{COLUMNS, Entry, ScanJob, ScanParams, narrow_shape};
use crate::stage::Window;

/// With this many columns a large GPU is full, and cutting the axis would only add a pass.
const ENOUGH_COLUMNS: u32 = 1 << 17;
const SHORT_CHUNK: u32 = 32;
/// Bounds the work of one thread.
const LONG_CHUNK: u32 = 2048;
/// Rows of this many words fill a cache line.
const WIDE_ROW: u32 = 32;

/// A shape without a zero, whose product fits a `u32`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub(crate) outer: u32,
    pub(crate) length: u32,
    pub(crate) inner: u32,
}

impl Axes {
    /// Whether `narrow_columns.wgsl` takes these with values of `words`. It needs the blocks as
    /// segments of one matrix.
    pub(crate) fn is_narrow(self, words: u32) -> bool {
        let item_words = words + u32::from(self.outer > 1);
        (2..WIDE_ROW.div_ceil(words)).contains(&self.inner)
            && item_words <= 8
            && self.narrow_chunk(item_words) >= SHORT_CHUNK
    }

    fn narrow_chunk(self, item_words: u32) -> u32 {
        let shape = narrow_shape(item_words);
        shape.threads / self.inner * shape.items
    }
}

/// A scan along the middle of these axes.
pub(crate) struct Columns<'a> {
    pub(crate) job: ScanJob<'a>,
    pub(crate) axes: Axes,
    pub(crate) is_narrow: bool,
}

impl Job for Columns<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { ref job, axes, is_narrow } = self;
        let (reduce, scan) = match is_narrow {
            true => (Entry::ReduceNarrowColumns, Entry::ScanNarrowColumns),
            false => (Entry::ReduceColumns, Entry::ScanColumns),
        };
        let chunks = workgroups(axes.length.into(), self.chunk(planner))?;
        if chunks == 1 {
            return self.dispatch(planner, scan, Range::NONE);
        }
        let len = axes.outer * chunks * axes.inner;
        let seeds = job.seeds(planner, len);
        self.dispatch(planner, reduce, seeds.output)?;
        let axes = Axes { length: chunks, ..axes };
        planner.run(Columns { job: job.over_partials(&seeds, len), axes, is_narrow })?;
        self.dispatch(planner, scan, seeds.output)
    }
}

impl Columns<'_> {
    fn row_size(&self) -> u64 {
        4 * u64::from(self.job.words) * u64::from(self.axes.inner)
    }

    /// The rows that one thread walks or, if they are narrow, one workgroup. A chunk must fit a
    /// binding, and shorten the axis.
    fn chunk(&self, planner: &Planner<'_>) -> u32 {
        let (Axes { outer, length, inner }, profile) = (self.axes, planner.profile());
        let wanted = match outer * inner {
            _ if self.is_narrow => self.axes.narrow_chunk(self.job.items.words()),
            ENOUGH_COLUMNS.. => LONG_CHUNK,
            _ => SHORT_CHUNK,
        };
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
        let Self { job, axes: Axes { outer, length, inner }, is_narrow } = self;
        let chunk = self.chunk(planner);
        let per_axis = u64::from(workgroups((*length).into(), chunk)?);
        let start = |index: u64| {
            let row = index / per_axis * u64::from(*length) + index % per_axis * u64::from(chunk);
            row * u64::from(*inner)
        };
        let (all, row_size) = (u64::from(*outer) * per_axis, self.row_size());
        let partials_size = 4 * u64::from(job.items.words()) * u64::from(*inner);
        let windows = match job.fits(planner) {
            true => vec![(0, all)],
            false => planner.windows(all, 1, u64::from(chunk) * row_size, 0)?,
        };
        for (first_chunk, chunks) in windows {
            let first = start(first_chunk);
            let window = Window { first, len: start(first_chunk + chunks) - first };
            let params = ScanParams {
                partials: partials.part(first_chunk * partials_size, chunks * partials_size),
                chunks: chunks as u32,
                length: *length,
                inner: *inner,
                chunk,
                ..Default::default()
            };
            let walkers = workgroups(chunks * u64::from(*inner), COLUMNS.threads)?;
            let groups = if *is_narrow { chunks as u32 } else { walkers };
            let variant = job.variant(entry, planner.profile());
            planner.dispatch(variant, groups, job.arguments(entry, window, params))?;
        }
        Ok(())
    }
}
