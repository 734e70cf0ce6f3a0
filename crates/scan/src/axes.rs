//! A tensor whose middle axis is scanned or reduced, and its chunks; see `scan/chunk.wgsl`.

use upsweep_kernels::Error;
use upsweep_kernels::internal::Planner;

use crate::kernel::{ScanJob, ScanParams};
use crate::stage::Window;

/// A shape whose product fits a `u32`, and in which only `length` may be zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub(crate) outer: u32,
    pub(crate) length: u32,
    pub(crate) inner: u32,
}

/// The chunks that one dispatch binds.
pub(crate) struct Chunks {
    pub(crate) elements: Window,
    /// In an array with an element for each column of each chunk.
    pub(crate) columns: Window,
    pub(crate) params: ScanParams,
}

impl Axes {
    /// The shape of `len` elements. It is none if it has no lines.
    pub(crate) fn checked(shape: [u64; 3], len: u64) -> Result<Option<Self>, Error> {
        if len > Planner::MAX_LEN {
            return Err(Error::TooLong { argument: "input", len, max: Planner::MAX_LEN });
        }
        let [outer, length, inner] = shape.map(|size| size as u32);
        Ok((outer > 0 && inner > 0).then_some(Self { outer, length, inner }))
    }

    /// `wanted` rows, or as many as fit a binding, but enough to shorten the axis.
    pub(crate) fn chunk(self, planner: &Planner<'_>, job: &ScanJob<'_>, wanted: u32) -> u32 {
        if self.fits(planner, job) {
            return wanted.min(self.length.max(1));
        }
        let profile = planner.profile();
        let room = profile.max_binding().saturating_sub(u64::from(profile.alignment()) + 4);
        ((room / self.row_size(job)).clamp(2, wanted.max(2).into()) as u32).min(self.length.max(1))
    }

    /// Whether one dispatch can bind everything. A count shortens the arrays, but not the partial results.
    fn fits(self, planner: &Planner<'_>, job: &ScanJob<'_>) -> bool {
        let size =
            self.row_size(job).saturating_mul(u64::from(self.outer) * u64::from(self.length));
        job.fits(planner) && size <= planner.profile().max_binding()
    }

    pub(crate) fn chunks_per_axis(self, chunk: u32) -> u32 {
        self.length.div_ceil(chunk).max(1)
    }

    fn row_size(self, job: &ScanJob<'_>) -> u64 {
        job.element_size() * u64::from(self.inner)
    }

    /// All the chunks of `chunk` rows, one binding's worth at a time.
    pub(crate) fn windows(
        self,
        planner: &Planner<'_>,
        job: &ScanJob<'_>,
        chunk: u32,
    ) -> Result<impl Iterator<Item = Chunks> + use<>, Error> {
        let (Self { outer, length, inner }, chunks_per_axis) = (self, self.chunks_per_axis(chunk));
        let [per_axis, columns] = [chunks_per_axis, inner].map(u64::from);
        let start = move |index: u64| {
            (index / per_axis * u64::from(length) + index % per_axis * u64::from(chunk)) * columns
        };
        let all = u64::from(outer) * per_axis;
        // A chunk's result is no larger than a row of items.
        let size =
            (u64::from(chunk) * self.row_size(job)).max(4 * u64::from(job.items.words()) * columns);
        let windows = match self.fits(planner, job) {
            true => vec![(0, all)],
            // The margin is the half words at both ends.
            false => planner.windows(all, 1, size, 4)?,
        };
        Ok(windows.into_iter().map(move |(first, chunks)| Chunks {
            elements: Window { first: start(first), len: start(first + chunks) - start(first) },
            columns: Window { first: first * columns, len: chunks * columns },
            params: ScanParams {
                chunks: chunks as u32,
                first_chunk: first as u32,
                length,
                inner,
                chunk,
                chunks_per_axis,
                ..Default::default()
            },
        }))
    }
}
