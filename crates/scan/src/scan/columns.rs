//! Lays out a scan along an axis that is not the last; see `scan/columns.wgsl` and `scan/narrow_columns.wgsl`.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Range};

use crate::engine::axes::{Axes, Chunks};
use crate::engine::job::{ScanJob, ScanParams};
use crate::engine::kernel::Entry;
use crate::engine::shape::{COLUMNS, narrow_shape};
use crate::engine::store::Prefixes;

/// This many columns fill a large GPU by themselves, so cutting the axis into short chunks would only add a pass.
const ENOUGH_COLUMNS: u32 = 1 << 17;
/// The rows in a chunk when there are fewer columns than `ENOUGH_COLUMNS`.
const SHORT_CHUNK: u32 = 32;
/// The rows in a chunk when there are enough columns. It bounds the work of one thread.
const LONG_CHUNK: u32 = 2048;
/// A row of this many words fills a cache line.
const WIDE_ROW: u32 = 32;
/// A row of this many words fills half of a 32-byte sector, the smallest piece of memory that a GPU writes.
const HALF_SECTOR: u32 = 4;

impl Axes {
    /// Whether `narrow_columns.wgsl` should scan this tensor, if its values have `words` words. That kernel takes
    /// several matrices as the segments of one, and an item then has an extra word for its head flag.
    pub(crate) fn is_narrow(self, words: u32) -> bool {
        let item_words = words + u32::from(self.outer > 1);
        // The threads of `columns.wgsl` load such a matrix all at once, so they waste nothing of a cache line.
        let is_tiny =
            self.length <= COLUMNS.items && self.inner.saturating_mul(words) >= HALF_SECTOR;
        (2..WIDE_ROW.div_ceil(words)).contains(&self.inner)
            && item_words <= 8
            && !is_tiny
            && self.narrow_chunk(item_words) >= SHORT_CHUNK
    }

    /// The number of rows that one workgroup of `narrow_columns.wgsl` takes.
    fn narrow_chunk(self, item_words: u32) -> u32 {
        let shape = narrow_shape(item_words);
        shape.threads / self.inner * shape.items
    }
}

/// A scan along the middle axis of a tensor that is not empty.
pub(crate) struct ColumnsJob<'a> {
    pub(crate) job: ScanJob<'a>,
    pub(crate) axes: Axes,
    /// Whether the scan takes the kernel for narrow rows.
    pub(crate) is_narrow: bool,
    /// The number of rows after which the scan restarts. It is below the axis's length if the axis joins several
    /// matrices.
    pub(crate) period: u32,
}

impl Job for ColumnsJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { ref job, axes, is_narrow, period } = self;
        let (reduce, scan) = match is_narrow {
            true => (Entry::ReduceNarrowColumns, Entry::ScanNarrowColumns),
            false => (Entry::ReduceColumns, Entry::ScanColumns),
        };
        let chunk = self.chunk(planner);
        let chunks = axes.chunks_per_axis(chunk);
        if chunk.is_multiple_of(period) {
            return self.dispatch(planner, scan, Range::NONE);
        }
        // Reduce each chunk, scan the chunks' totals along the same axis, and scan each chunk from its seed.
        let len = axes.outer * chunks * axes.inner;
        let seeds = Prefixes::exclusive(job.partials(planner, len));
        self.dispatch(planner, reduce, seeds.output.range)?;
        let axes = Axes { length: chunks, ..axes };
        let job = job.over_partials(&seeds, len);
        planner.run(ColumnsJob { job, axes, is_narrow, period: chunks })?;
        self.dispatch(planner, scan, seeds.output.range)
    }
}

impl ColumnsJob<'_> {
    /// The number of rows in a chunk, which one thread walks or, if the rows are narrow, one workgroup.
    fn chunk(&self, planner: &Planner<'_>) -> u32 {
        let wanted = match self.axes.outer * self.axes.inner {
            _ if self.is_narrow => self.axes.narrow_chunk(self.job.items.words()),
            ENOUGH_COLUMNS.. if !self.job.items.operator.loops() => LONG_CHUNK,
            _ => SHORT_CHUNK,
        };
        let chunk = self.axes.chunk(planner, &self.job, wanted);
        // A chunk of whole matrices needs no seed, which saves a pass.
        if chunk >= self.period { chunk / self.period * self.period } else { chunk }
    }

    /// Runs `entry` on every chunk.
    fn dispatch(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        partials: Range,
    ) -> Result<(), Error> {
        let Self { job, axes, is_narrow, .. } = self;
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
