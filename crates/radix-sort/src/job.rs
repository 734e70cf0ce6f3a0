//! A sort whose operands have been checked, and the choice of an algorithm for it.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Bounds, Counted, Job, Lines, Planner, Profile, Range};

use crate::buckets::{SampledSort, TopDigitSort};
use crate::elements::{Elements, InOut, Layout, SortParams, Sorting};
use crate::key::Order;
use crate::local::{self, ShortLines, ShortSegments};
use crate::onesweep::{self, Onesweep};

/// The longest input. A tile's status in the look-back has 30 bits for a count.
const MAX_LEN: u32 = (1 << 30) - 1;

/// The parts of the input that are each sorted alone.
#[derive(Clone, Copy, Debug)]
pub enum Segments {
    /// The input is sorted as a whole.
    Whole,
    /// The input consists of rows of this length.
    Rows(u32),
    /// The input consists of lines along an inner axis, for which `SortJob::takes_columns` holds.
    Columns(Lines),
    /// The caller has marked the segments on the GPU.
    Bounded(Bounds),
}

/// A stable sort of keys that are whole words. In numeric order it takes all their bits.
#[derive(Clone, Debug)]
pub struct SortJob {
    /// How the keys compare.
    pub order: Order,
    /// The number of live elements.
    pub count: Counted,
    /// The keys, or the interleaved records.
    pub keys: InOut,
    /// The words that follow each key in interleaved records.
    pub record_words: u32,
    /// The separate array of values, if there is one.
    pub values: InOut,
    /// The size of a value in that array.
    pub value_words: u32,
    /// The parts that are each sorted alone.
    pub segments: Segments,
}

impl SortJob {
    /// Returns a sort of the whole input, without values.
    pub fn new(order: Order, count: Counted, keys: InOut) -> Self {
        let (values, segments) = (InOut::NONE, Segments::Whole);
        Self { order, count, keys, record_words: 0, values, value_words: 0, segments }
    }

    /// Whether a sort in `order` can take these lines along an inner axis as they lie. Only the local sort does that.
    pub(crate) fn takes_columns(order: &Order, lines: Lines, profile: &Profile) -> bool {
        local::line_shape(order.format.words(), lines, profile).is_some()
    }

    /// Checks the sort, and describes it for the kernels. Returns nothing if there are no keys.
    fn sorting(&self, planner: &Planner<'_>) -> Result<Option<Sorting>, Error> {
        let Self { ref order, count, keys, values, value_words, .. } = *self;
        let (key_params, len) = (order.params()?, count.limit);
        for range in [keys.source, keys.target, values.source, values.target] {
            planner.check_fits(range)?;
        }
        check_length(len)?;
        if len == 0 {
            return Ok(None);
        }
        let (layout, row_length, bounds) = match self.segments {
            Segments::Bounded(bounds) => (Layout::Marked, 0, bounds),
            Segments::Rows(length) if length < len => (Layout::Rows, length, Bounds::default()),
            Segments::Columns(lines) => (Layout::Rows, lines.line_length, Bounds::default()),
            _ => (Layout::Whole, len, Bounds::default()),
        };
        let key_words = order.format.words();
        let key_stride = key_words + self.record_words;
        let elements = Elements {
            key_words,
            is_float: order.format.is_float(),
            is_numeric: order.is_numeric(),
            key_stride,
            value_words,
            is_keys_only: value_words == 0 && key_params.bits == 32 * key_stride,
            layout,
        };
        let params = SortParams {
            count,
            row_length,
            always_moves: (keys.is_out_of_place() || values.is_out_of_place()).into(),
            writes_keys: (keys.target != Range::NONE).into(),
            max_workgroups: planner.profile().max_workgroups(),
            ..Default::default()
        };
        Ok(Some(Sorting { elements, keys, values, key_params, params, bounds }))
    }

    /// Returns the local sort of the job's lines, or nothing if they are too long for one workgroup.
    fn short_lines(&self, sorting: Sorting, profile: &Profile) -> Option<ShortLines> {
        let (len, row_length) = (sorting.capacity(), sorting.params.row_length);
        let lines = match self.segments {
            Segments::Columns(lines) => lines,
            _ => Lines { outer: len.div_ceil(row_length), line_length: row_length, inner: 1 },
        };
        let shape = local::line_shape(sorting.elements.key_words, lines, profile)?;
        Some(ShortLines { sorting, lines, shape })
    }
}

impl Job for SortJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Some(sorting) = self.sorting(planner)? else { return Ok(()) };
        if sorting.elements.layout == Layout::Marked {
            return sort_segments(planner, sorting);
        }
        match SampledSort::of(sorting, planner.profile()) {
            Some(sort) if self.short_lines(sorting, planner.profile()).is_none() => {
                planner.run(sort)
            }
            _ => planner.run(PlainSort(self)),
        }
    }
}

/// A [`SortJob`] of a whole input or of equally long lines, without the sampled routes. A program that runs only this
/// job does not link the kernels of those routes or of the caller's segments.
pub struct PlainSort(pub(crate) SortJob);

impl Job for PlainSort {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Some(sorting) = self.0.sorting(planner)? else { return Ok(()) };
        match self.0.short_lines(sorting, planner.profile()) {
            Some(short_lines) => planner.run(short_lines),
            None => sort_long_rows(planner, sorting),
        }
    }
}

pub(crate) fn check_length(len: u32) -> Result<(), Error> {
    if len > MAX_LEN {
        return Err(Error::TooLong { argument: "keys", len: len.into(), max: MAX_LEN.into() });
    }
    Ok(())
}

/// Sorts rows that are too long for one workgroup. A whole input counts as one row.
fn sort_long_rows(planner: &mut Planner<'_>, sorting: Sorting) -> Result<(), Error> {
    let sorting = local::take_few_live(planner, sorting)?;
    let (len, row_length, profile) =
        (sorting.capacity(), sorting.params.row_length, planner.profile());
    if let Some(sort) = TopDigitSort::of(sorting, profile) {
        return planner.run(sort);
    }
    // Each row ends in a partial tile, so short rows take the tiles of a short input however many rows there are.
    let tile = onesweep::tile(sorting.elements, len.min(row_length.saturating_mul(64)), profile);
    let segments = workgroups(len.into(), row_length)?;
    let tiles = segments * workgroups(row_length.into(), tile.tile())?;
    planner.run(Onesweep { sorting, tile, segments, tiles })
}

/// Sorts the caller's segments. Their lengths are known only on the GPU, so the plan has both the local sort for the
/// short ones and Onesweep for the long ones.
fn sort_segments(planner: &mut Planner<'_>, mut sorting: Sorting) -> Result<(), Error> {
    let len = sorting.capacity();
    if sorting.bounds.segments == 0 {
        return Ok(());
    }
    let short = local::segment_shapes(sorting.elements.key_words, planner.profile())[1].tile();
    sorting.params.short_length = short.min(len);
    planner.run(ShortSegments(sorting))?;
    let segments = sorting.bounds.segments.min(len / (short + 1));
    if segments == 0 {
        return Ok(());
    }
    let tile = onesweep::tile(sorting.elements, 0, planner.profile());
    planner.run(Onesweep { sorting, tile, segments, tiles: len / tile.tile() + segments })
}
