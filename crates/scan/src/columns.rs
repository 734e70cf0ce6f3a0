//! Lays out a scan along an axis that is not the last.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Range};

use crate::axes::{Axes, Chunks};
use crate::kernel::{COLUMNS, Entry, ScanJob, ScanParams, narrow_shape};
use crate::store::Prefixes;

/// With this many columns a large GPU is full, and cutting the axis would only add a pass.
const ENOUGH_COLUMNS: u32 = 1 << 17;
const SHORT_CHUNK: u32 = 32;
/// Bounds the work of one thread.
const LONG_CHUNK: u32 = 2048;
/// Rows of this many words fill a cache line.
const WIDE_ROW: u32 = 32;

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

/// A scan along the middle of these axes, which is not empty.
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
        let chunks = axes.chunks_per_axis(self.chunk(planner));
        if chunks == 1 {
            return self.dispatch(planner, scan, Range::NONE);
        }
        let len = axes.outer * chunks * axes.inner;
        let seeds = Prefixes::exclusive(job.partials(planner, len));
        self.dispatch(planner, reduce, seeds.output.range)?;
        let axes = Axes { length: chunks, ..axes };
        planner.run(Columns { job: job.over_partials(&seeds, len), axes, is_narrow })?;
        self.dispatch(planner, scan, seeds.output.range)
    }
}

impl Columns<'_> {
    /// The rows that one thread walks or, if they are narrow, one workgroup.
    fn chunk(&self, planner: &Planner<'_>) -> u32 {
        let wanted = match self.axes.outer * self.axes.inner {
            _ if self.is_narrow => self.axes.narrow_chunk(self.job.items.words()),
            ENOUGH_COLUMNS.. => LONG_CHUNK,
            _ => SHORT_CHUNK,
        };
        self.axes.chunk(planner, &self.job, wanted)
    }

    /// Runs `entry` on every chunk.
    fn dispatch(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        partials: Range,
    ) -> Result<(), Error> {
        let Self { job, axes, is_narrow } = self;
        for Chunks { elements, columns, params } in
            axes.windows(planner, job, self.chunk(planner))?
        {
            let params = ScanParams { partials: columns.of(partials, job.items.words()), ..params };
            let groups =
                if *is_narrow { params.chunks } else { workgroups(columns.len, COLUMNS.threads)? };
            let arguments = job.for_entry(entry).arguments(elements, elements, params);
            planner.dispatch(job.variant(entry, planner.profile()), groups, arguments)?;
        }
        Ok(())
    }
}
