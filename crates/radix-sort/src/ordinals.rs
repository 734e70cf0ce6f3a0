//! Sorts that the other kernels cannot take as they lie: of packed keys, by some bits of the numeric order, or along an
//! inner axis. One kernel writes each key's ordinal, which is the unsigned integer that orders as the key does. An
//! argsort of the ordinals follows, and then each array is moved once. The same move also turns an argsort's positions
//! into indices within a line, or into 64-bit ones.
//!
//! Keys without values skip the argsort: a copy of them is sorted, and put back. So do bytes with narrow values, which
//! move along in the sort's one pass.
//!
//! Wide values also wait for an argsort and are then moved once, which is faster than moving them in every pass.

use upsweep_kernels::internal::shaders::radix_sort::ordinals as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Counted, Format, Job, Lines, Planner, Profile, Range, Shape, Variant, shape,
};
use upsweep_kernels::{Error, params};

use crate::buckets::sampled_from;
use crate::elements::{InOut, scaled};
use crate::gather::{GatherJob, PackedGather};
use crate::job::{PlainSort, Segments, SortJob, check_length};
use crate::key::Order;
use crate::tuning::SortTuning;

const SHAPE: Shape = shape(256, 4);
/// The words in a memory sector of 32 bytes.
const RUN: u32 = 8;

params! {
    /// The parameters that all the kernels take.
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
        /// The distance between the positions of a line's neighbouring elements.
        position_stride: u32,
    }
}

params! {
    struct PutBack {
        target: Range,
    }
}

pub(crate) fn writing_variant(order: &Order, keeps_keys: bool) -> Variant {
    let variant = order.variant(wgsl::WRITE, "ups_write_ordinals").shape(SHAPE);
    let variant = variant.specialize("UPS_KEEPS_KEYS", keeps_keys);
    variant.params::<Lines>().params::<Tensor>().params::<OrdinalRanges>()
}

pub(crate) fn putting_back_variant(key_bits: u32) -> Variant {
    Variant::new(wgsl::PUT_BACK, "ups_put_back")
        .params::<Lines>()
        .params::<Tensor>()
        .params::<PutBack>()
        .shape(SHAPE)
        .constant("UPS_BITS", key_bits)
        .choose(Format::unsigned(key_bits).owned_target())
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

/// Adds a sort to a plan. A sorter holds such a function, so that the npm package can leave out the code of all but
/// the [plain](LineSort::as_plain) sorts until one is asked for.
pub type RunSort = fn(&mut Planner<'_>, LineSort) -> Result<(), Error>;

impl Job for LineSort {
    fn lay_out(mut self, planner: &mut Planner<'_>) -> Result<(), Error> {
        if self.lines.inner > 1
            && SortJob::takes_columns(&self.job.order, self.lines, planner.profile())
        {
            // The sort itself follows the axis, so to every other kernel the tensor is flat.
            self.job.segments = Segments::Columns(self.lines);
            self.lines = Lines { outer: self.lines.number(), inner: 1, ..self.lines };
        }
        let SortJob { ref order, keys, values, value_words, record_words, .. } = self.job;
        let has_gaps = matches!(self.job.segments, Segments::Bounded(_));
        let has_word_indices = self.index.bits == 32;
        let gathers = self.gathers(planner);
        let takes_keys = order.needs_no_ordinals() && self.lines.inner == 1;
        if takes_keys && !gathers && has_word_indices {
            planner.run(self.job.clone())?;
            return self.write_indices(planner, values.target);
        }
        if takes_keys && record_words == 0 {
            let sorted = planner.scratch(self.positions().into());
            if has_gaps {
                planner.fill(sorted, [u32::MAX; 2])?;
            }
            let indices = InOut { source: Range::NONE, target: sorted };
            planner.run(SortJob { values: indices, value_words: 1, ..self.job.clone() })?;
            return self.move_values(planner, sorted);
        }
        order.params()?;
        check_length(self.lines.elements())?;
        let is_packed = order.format.bits < 32;
        let are_alone = value_words + record_words == 0 && (is_packed || order.needs_no_ordinals());
        let take_values_along =
            order.format.bits == 8 && self.lines.inner == 1 && !gathers && has_word_indices;
        if !has_gaps && (are_alone || take_values_along) {
            return self.sort_copy_of_keys(planner);
        }
        let is_argsort = value_words > 0 && values.source == Range::NONE;
        let sorted = match is_argsort && has_word_indices && self.lines.inner == 1 && !has_gaps {
            true => values.target,
            false => planner.scratch(self.positions().into()),
        };
        planner.run(SortOrdinals { of: &self, sorted, has_gaps })?;

        let (cell, width) = match order.format.bits {
            bits @ ..32 => (Format::unsigned(bits), 1),
            bits => (Format::WORD, bits / 32 + record_words),
        };
        if keys.target != Range::NONE {
            planner.run(Arrange { of: &self, sorted, array: keys, cell, width })?;
        }
        self.move_values(planner, sorted)
    }
}

impl LineSort {
    /// Returns the same sort as a smaller job, if it needs nothing of this module and a [`PlainSort`] does it as well.
    pub fn as_plain(&self, profile: &Profile) -> Option<PlainSort> {
        let SortJob { ref order, segments, value_words, record_words, .. } = self.job;
        // A wrong range of bits is left for the job to report.
        let bits = order.params().map_or(0, |it| it.bits);
        let is_plain = order.needs_no_ordinals()
            && self.lines.inner == 1
            && !matches!(segments, Segments::Bounded(_))
            && value_words.max(record_words) < profile.tuning::<SortTuning>().gathers_from
            && self.index.bits == 32
            && !self.counts_in_line
            && sampled_from(order.format.words(), order.format.is_float(), bits, profile)
                .is_none_or(|fewest| self.lines.line_length < fewest);
        is_plain.then(|| PlainSort(self.job.clone()))
    }

    /// Whether the values are so wide that they should be gathered after an argsort. An input that one workgroup sorts
    /// is not worth the further dispatches, or their scratch.
    fn gathers(&self, planner: &Planner<'_>) -> bool {
        let SortJob { ref order, count, value_words, record_words, .. } = self.job;
        let SortTuning { gathers_from, sort_local, .. } = planner.profile().tuning();
        value_words.max(record_words) >= gathers_from
            && count.limit > scaled(sort_local, order.format.words()).tile()
    }

    /// Writes the ordinals or, with `keeps_keys`, the keys as rows in scratch. It returns a sort of those in place.
    fn write_rows(
        &self,
        planner: &mut Planner<'_>,
        unsorted: Range,
        keeps_keys: bool,
    ) -> Result<SortJob, Error> {
        let SortJob { ref order, mut count, keys, segments, record_words, .. } = self.job;
        let ordinals =
            planner.scratch(u64::from(self.positions()) * u64::from(order.format.words()));
        let mut live = Range::NONE;
        if self.lines.inner > 1 {
            live = if count.is_on_gpu() { planner.private(1) } else { Range::NONE };
            count = Counted { word: live, limit: self.positions() };
        }
        let (groups, tensor) = self.visit(keys.source, 1)?;
        let arguments = Arguments::from(&order.ordinal_params()).with(&self.lines).with(&tensor);
        let arguments = arguments.with(&OrdinalRanges { ordinals, unsorted, live, record_words });
        planner.dispatch(writing_variant(order, keeps_keys), groups, arguments)?;

        let order =
            if keeps_keys && order.format.bits > 16 { order.clone() } else { order.of_ordinals() };
        Ok(SortJob {
            segments,
            ..SortJob::new(order, count, InOut { source: ordinals, target: ordinals })
        })
    }

    /// Sorts a copy of keys that all lie in a line. Any values move along, so they must lie as the copy's rows do.
    fn sort_copy_of_keys(&self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let SortJob { order: Order { format, .. }, count, keys, values, value_words, .. } =
            self.job;
        let mut job =
            SortJob { values, value_words, ..self.write_rows(planner, Range::NONE, true)? };
        if keys.target == Range::NONE {
            job.keys.target = Range::NONE;
        } else if format.bits == 8 && !values.is_in_place() {
            // In place, the one pass would be followed by a copy.
            job.keys.target = planner.scratch(self.positions().into());
        }
        let sorted = job.keys.target;
        planner.run(job)?;
        if values.source == Range::NONE {
            self.write_indices(planner, values.target)?;
        }
        if keys.target == Range::NONE {
            return Ok(());
        }
        if format.bits < 32 && self.lines.inner == 1 {
            // Each word of the copy holds its key just above the ordinal.
            let index_step = 32 / format.bits;
            return planner.run(PackedGather {
                count,
                values: sorted,
                values_len: count.limit.saturating_mul(index_step),
                value_bytes: format.bits / 8,
                indices: Range::NONE,
                first_index: 1,
                index_step,
                output: keys.target,
                skips_missing: 0,
            });
        }
        let (groups, tensor) = self.visit(sorted, 1)?;
        let arguments =
            Arguments::from(&self.lines).with(&tensor).with(&PutBack { target: keys.target });
        planner.dispatch(putting_back_variant(format.bits), groups, arguments)
    }

    /// Gives the values the order in `sorted`, or writes an argsort's indices from it.
    fn move_values(&self, planner: &mut Planner<'_>, sorted: Range) -> Result<(), Error> {
        let SortJob { values: array, value_words: width, .. } = self.job;
        match array.source == Range::NONE {
            true => self.write_indices(planner, sorted),
            false => planner.run(Arrange { of: self, sorted, array, cell: Format::WORD, width }),
        }
    }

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
        let position_stride = match self.job.segments {
            Segments::Columns(lines) => lines.inner,
            _ => 1,
        };
        let arrangement = Arrangement { order, target, width: 1, counts_in_line, position_stride };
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
        let mut job = of.write_rows(planner, if has_gaps { sorted } else { Range::NONE }, false)?;
        // Sorting the ordinals in place saves the argsort a second copy of them. Up to two digits need none anyway.
        if of.job.order.format.bits <= 16 {
            job.keys.target = Range::NONE;
        }
        let values = InOut { source: Range::NONE, target: sorted };
        planner.run(SortJob { values, value_words: 1, ..job })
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
        let count = of.job.count;
        let move_cells = |planner: &mut Planner<'_>, values, indices, output, is_flat: bool| {
            if is_flat && cell.bits == 32 {
                let (values_len, value_words) = (count.limit, width);
                let skips_missing = 1;
                return planner.run(GatherJob {
                    count,
                    values,
                    values_len,
                    value_words,
                    indices,
                    output,
                    skips_missing,
                });
            }
            if is_flat {
                return planner.run(PackedGather {
                    count,
                    values,
                    values_len: count.limit,
                    value_bytes: cell.bits / 8,
                    indices,
                    first_index: 0,
                    index_step: 1,
                    output,
                    skips_missing: 1,
                });
            }
            let moved = Arrangement {
                order: indices,
                target: output,
                width,
                counts_in_line: 0,
                position_stride: 1,
            };
            of.arrange(planner, arranging_variant(cell, false), values, moved)
        };
        if source == target {
            source = planner.scratch(target.size() / 4);
            move_cells(planner, target, Range::NONE, source, true)?;
        }
        move_cells(planner, source, sorted, target, of.lines.inner == 1)
    }
}
