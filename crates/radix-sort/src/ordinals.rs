//! Sorts that the other kernels cannot take as they lie: of packed keys, by some bits of the numeric order, or along an
//! inner axis. One kernel writes each key's ordinal, which is the unsigned integer that orders as the key does. An
//! argsort of the ordinals follows, and then each array is moved once. The same move also turns an argsort's positions
//! into indices within a line, or into 64-bit ones.

use upsweep_kernels::internal::shaders::radix_sort::ordinals as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Counted, Format, Job, Lines, Planner, Range, Shape, Variant, shape,
};
use upsweep_kernels::{Error, params};

use crate::elements::InOut;
use crate::job::{Segments, SortJob, check_length};
use crate::key::Order;

const SHAPE: Shape = shape(256, 4);
/// The words in a memory sector of 32 bytes.
const RUN: u32 = 8;

params! {
    /// The parameters that both kernels take.
    struct Tensor {
        count: Counted,
        /// How many consecutive elements of a line neighbouring threads visit; see `transpose.wgsl`.
        run: u32,
        source: Range,
    }
}

params! {
    /// The outputs of `write.wgsl`, which describes them.
    struct OrdinalRanges {
        ordinals: Range,
        unsorted: Range,
        live: Range,
        /// The words that follow each key in interleaved records.
        record_words: u32,
    }
}

params! {
    /// The parameters of `arrange.wgsl`.
    struct Arrangement {
        order: Range,
        target: Range,
        /// The cells in one element.
        width: u32,
        /// Whether an argsort's indices count from the start of their line.
        counts_in_line: u32,
    }
}

pub(crate) fn writing_variant(order: &Order) -> Variant {
    let variant = order.variant(wgsl::WRITE, "ups_write_ordinals").shape(SHAPE);
    variant.params::<Lines>().params::<Tensor>().params::<OrdinalRanges>()
}

pub(crate) fn arranging_variant(cell: Format, writes_indices: bool) -> Variant {
    Variant::new(wgsl::ARRANGE, "ups_arrange")
        .params::<Lines>()
        .params::<Tensor>()
        .params::<Arrangement>()
        .shape(SHAPE)
        .constant("UPS_BITS", cell.bits)
        .choose(cell.owned_target())
        .specialize("UPS_WRITES_INDICES", writes_indices)
}

/// A sort of any keys along any axis. It goes straight to a [`SortJob`] where that can take the keys.
pub struct LineSort {
    /// The sort. Unless it has the caller's segments, its rows are the lines of `lines`.
    pub job: SortJob,
    /// The lines of the keys.
    pub lines: Lines,
    /// Whether an argsort's indices count from the start of their line.
    pub counts_in_line: bool,
    /// The type of an argsort's indices.
    pub index: Format,
}

impl Job for LineSort {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let SortJob { ref order, keys, values, value_words, record_words, .. } = self.job;
        let has_gaps = matches!(self.job.segments, Segments::Bounded(_));
        let has_word_indices = self.index.bits == 32;
        // Widening the indices would overwrite the gaps between segments, which only the ordinals' pass marks.
        if order.needs_no_ordinals() && self.lines.inner == 1 && (has_word_indices || !has_gaps) {
            let target = if has_word_indices {
                values.target
            } else {
                planner.scratch(self.positions().into())
            };
            planner.run(SortJob { values: InOut { target, ..values }, ..self.job.clone() })?;
            return self.write_indices(planner, target);
        }
        order.params()?;
        check_length(self.lines.elements())?;
        let is_argsort = value_words > 0 && values.source == Range::NONE;
        let sorted = match is_argsort && has_word_indices && self.lines.inner == 1 && !has_gaps {
            true => values.target,
            false => planner.scratch(self.positions().into()),
        };
        planner.run(SortOrdinals { of: &self, sorted, has_gaps })?;

        let (cell, width) = match order.format.bits {
            16 => (Format::unsigned(16), 1),
            bits => (Format::WORD, bits / 32 + record_words),
        };
        if keys.target != Range::NONE {
            planner.run(Arrange { of: &self, sorted, array: keys, cell, width })?;
        }
        if is_argsort || value_words == 0 {
            return self.write_indices(planner, sorted);
        }
        let (cell, width) = (Format::WORD, value_words);
        planner.run(Arrange { of: &self, sorted, array: values, cell, width })
    }
}

impl LineSort {
    /// Returns the most elements that the rows of ordinals can have. Along an inner axis they are whole lines.
    fn positions(&self) -> u32 {
        if self.lines.inner == 1 { self.job.count.limit } else { self.lines.elements() }
    }

    /// Returns the workgroups and the parameters with which a kernel visits `width` cells of each element.
    fn visit(&self, source: Range, width: u32) -> Result<(u32, Tensor), Error> {
        let Lines { line_length, inner, .. } = self.lines;
        let run = if inner == 1 { line_length } else { line_length.min(RUN) };
        let padded = u64::from(line_length.next_multiple_of(run)) * u64::from(self.lines.number());
        let groups = workgroups(padded * u64::from(width), SHAPE.tile())?;
        Ok((groups, Tensor { count: self.job.count, run, source }))
    }

    fn arrange(
        &self,
        planner: &mut Planner<'_>,
        variant: Variant,
        source: Range,
        arrangement: Arrangement,
    ) -> Result<(), Error> {
        let (groups, tensor) = self.visit(source, arrangement.width)?;
        let arguments = Arguments::from(&self.lines).with(&tensor).with(&arrangement);
        planner.dispatch(variant, groups, arguments)
    }

    /// Turns the positions in `sorted` into an argsort's indices, unless they are those already.
    fn write_indices(&self, planner: &mut Planner<'_>, sorted: Range) -> Result<(), Error> {
        let (target, counts_in_line) = (self.job.values.target, self.counts_in_line.into());
        if target == Range::NONE || sorted == target && !self.counts_in_line {
            return Ok(());
        }
        let order = if sorted == target { Range::NONE } else { sorted };
        let arrangement = Arrangement { order, target, width: 1, counts_in_line };
        self.arrange(planner, arranging_variant(self.index, true), Range::NONE, arrangement)
    }
}

/// Writes to `sorted`, for each position in the rows, the position from which it takes its element.
struct SortOrdinals<'a> {
    of: &'a LineSort,
    sorted: Range,
    /// Whether some elements may lie in none of the caller's segments.
    has_gaps: bool,
}

impl Job for SortOrdinals<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { of, sorted, has_gaps } = self;
        let SortJob { ref order, mut count, keys, segments, record_words, .. } = of.job;
        let words = order.format.words();
        let ordinals = planner.scratch(u64::from(of.positions()) * u64::from(words));
        let mut live = Range::NONE;
        if of.lines.inner > 1 {
            live = if count.is_on_gpu() { planner.private(1) } else { Range::NONE };
            count = Counted { word: live, limit: of.positions() };
        }
        let (groups, tensor) = of.visit(keys.source, 1)?;
        let unsorted = if has_gaps { sorted } else { Range::NONE };
        let arguments = Arguments::from(&order.ordinal_params()).with(&of.lines).with(&tensor);
        let arguments = arguments.with(&OrdinalRanges { ordinals, unsorted, live, record_words });
        planner.dispatch(writing_variant(order), groups, arguments)?;

        // Sorting the ordinals in place saves the argsort a second copy of them. With two digits it needs none anyway.
        let target = if order.format.bits == 16 { Range::NONE } else { ordinals };
        let job = SortJob::new(order.of_ordinals(), count, InOut { source: ordinals, target });
        let values = InOut { source: Range::NONE, target: sorted };
        planner.run(SortJob { values, value_words: 1, segments, ..job })
    }
}

/// Moves an array whose elements are `width` cells each. An array that is sorted in place is first copied to scratch.
struct Arrange<'a> {
    of: &'a LineSort,
    sorted: Range,
    array: InOut,
    cell: Format,
    width: u32,
}

impl Job for Arrange<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { of, sorted, array: InOut { mut source, target }, cell, width } = self;
        let moved = Arrangement { order: sorted, target, width, counts_in_line: 0 };
        if source == target {
            source = planner.scratch(target.size() / 4);
            let copied = Arrangement { order: Range::NONE, target: source, ..moved };
            of.arrange(planner, arranging_variant(cell, false), target, copied)?;
        }
        of.arrange(planner, arranging_variant(cell, false), source, moved)
    }
}
