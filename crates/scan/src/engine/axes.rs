//! Cuts a tensor into chunks of rows, for the kernels that scan or reduce its middle axis; see `scan/chunk.wgsl`.
//!
//! A tensor that is larger than a binding takes several dispatches, each of which binds a window of whole chunks.

use upsweep_kernels::Error;
use upsweep_kernels::internal::Planner;

use super::job::{ScanJob, ScanParams};
use super::part::Span;

/// The shape of a row-major tensor: `outer` matrices, each of `length` rows and `inner` columns. Its product fits a
/// `u32`, and only `length` may be zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub(crate) outer: u32,
    pub(crate) length: u32,
    pub(crate) inner: u32,
}

/// The chunks that one dispatch binds.
pub(crate) struct Chunks {
    /// The chunks' elements.
    pub(crate) elements: Span,
    /// The chunks' results, in an array that has one for each column of each chunk.
    pub(crate) columns: Span,
    /// The parameters that describe the chunks to the kernel.
    pub(crate) params: ScanParams,
}

impl Axes {
    /// Returns the axes of a tensor of `len` elements, or `None` if it has no lines. Fails if it is too long.
    pub(crate) fn checked(shape: [u64; 3], len: u64) -> Result<Option<Self>, Error> {
        if len > Planner::MAX_LEN {
            return Err(Error::TooLong { argument: "input", len, max: Planner::MAX_LEN });
        }
        let [outer, length, inner] = shape.map(|size| size as u32);
        Ok((outer > 0 && inner > 0).then_some(Self { outer, length, inner }))
    }

    /// Returns the number of rows in a chunk: `wanted`, or fewer if the axis is shorter or a binding holds fewer. A
    /// binding never cuts it below two, so that every pass shortens the axis.
    pub(crate) fn chunk(self, planner: &Planner<'_>, job: &ScanJob<'_>, wanted: u32) -> u32 {
        if self.fits(planner, job) {
            return wanted.min(self.length.max(1));
        }
        let profile = planner.profile();
        let available = profile.max_binding().saturating_sub(u64::from(profile.alignment()) + 4);
        ((available / self.row_size(job)).clamp(2, wanted.max(2).into()) as u32)
            .min(self.length.max(1))
    }

    /// Whether one dispatch can bind everything. The whole tensor must fit too, because a count shortens the arrays
    /// but not the partial results.
    fn fits(self, planner: &Planner<'_>, job: &ScanJob<'_>) -> bool {
        let size =
            self.row_size(job).saturating_mul(u64::from(self.outer) * u64::from(self.length));
        job.fits(planner) && size <= planner.profile().max_binding()
    }

    pub(crate) fn chunks_per_axis(self, chunk: u32) -> u32 {
        self.length.div_ceil(chunk).max(1)
    }

    /// The bytes in one row of the job's widest array.
    fn row_size(self, job: &ScanJob<'_>) -> u64 {
        job.element_size() * u64::from(self.inner)
    }

    /// Returns all the chunks of `chunk` rows, in groups that each fit the bindings of one dispatch.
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
        // A chunk takes the larger of its elements and its results, which are at most a row of items.
        let size =
            (u64::from(chunk) * self.row_size(job)).max(4 * u64::from(job.items.words()) * columns);
        let windows = match self.fits(planner, job) {
            true => vec![(0, all)],
            // The margin allows for 16-bit floats, whose window may start and end in the middle of a word.
            false => planner.windows(all, 1, size, 4)?,
        };
        Ok(windows.into_iter().map(move |(first, chunks)| Chunks {
            elements: Span { first: start(first), len: start(first + chunks) - start(first) },
            columns: Span { first: first * columns, len: chunks * columns },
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
