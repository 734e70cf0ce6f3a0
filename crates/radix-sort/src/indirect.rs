//! Sorts that the sweeps cannot do by themselves: of packed keys, by some bits of the numeric order, or along an axis.
//! They sort the keys' ordinals, and then move each array once.

use upsweep_kernels::internal::shaders::radix_sort as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Counted, Format, Job, Lines, Planner, Range, Shape, Variant, shape,
};
use upsweep_kernels::{Error, params};

use crate::job::{Segments, SortJob, check_length};
use crate::key::Order;
use crate::pass::Route;

const SHAPE: Shape = shape(256, 4);
/// The words of a memory sector.
const RUN: u32 = 8;

params! {
    struct Tensor {
        count: Counted,
        run: u32,
        source: Range,
    }
}

params! {
    struct OrdinalRanges {
        ordinals: Range,
        unsorted: Range,
        live: Range,
        record_words: u32,
    }
}

params! {
    struct Arrangement {
        order: Range,
        target: Range,
        width: u32,
        counts_in_line: u32,
    }
}

pub(crate) fn ordinals(order: &Order) -> Variant {
    let variant = order.variant(wgsl::ORDINALS, "ups_write_ordinals").shape(SHAPE);
    variant.params::<Lines>().params::<Tensor>().params::<OrdinalRanges>()
}

pub(crate) fn arrange(cell: Format, writes_indices: bool) -> Variant {
    Variant::new(wgsl::ARRANGE, "ups_arrange")
        .params::<Lines>()
        .params::<Tensor>()
        .params::<Arrangement>()
        .shape(SHAPE)
        .constant("UPS_BITS", cell.bits)
        .choose(cell.owned_target())
        .specialize("UPS_WRITES_INDICES", writes_indices)
}

/// A sort of any keys along any axis.
pub(crate) struct LineSort {
    /// Its rows are those of `lines`, if it has no segments.
    pub(crate) job: SortJob,
    pub(crate) lines: Lines,
    /// Whether an argsort's indices count from the start of their line.
    pub(crate) counts_in_line: bool,
}

impl Job for LineSort {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let SortJob { ref order, keys, values, value_words, record_words, .. } = self.job;
        if order.suits_sweeps() && self.lines.inner == 1 {
            planner.run(self.job.clone())?;
            return self.write_indices(planner, values.target);
        }
        order.params()?;
        check_length(self.lines.elements())?;
        let is_argsort = value_words > 0 && values.source == Range::NONE;
        let has_gaps = matches!(self.job.segments, Segments::Bounded(_));
        let sorted = match is_argsort && self.lines.inner == 1 && !has_gaps {
            true => values.target,
            false => planner.scratch(self.positions().into()),
        };
        planner.run(SortOrdinals { of: &self, sorted, has_gaps })?;

        let (cell, width) = match order.format.bits {
            16 => (Format::unsigned(16), 1),
            bits => (Format::WORD, bits / 32 + record_words),
        };
        if keys.target != Range::NONE {
            planner.run(Arrange { of: &self, sorted, route: keys, cell, width })?;
        }
        if is_argsort || value_words == 0 {
            return self.write_indices(planner, sorted);
        }
        let (cell, width) = (Format::WORD, value_words);
        planner.run(Arrange { of: &self, sorted, route: values, cell, width })
    }
}

impl LineSort {
    /// The most that are live in the rows.
    fn positions(&self) -> u32 {
        if self.lines.inner == 1 { self.job.count.limit } else { self.lines.elements() }
    }

    /// With what `transpose.wgsl` needs to visit `width` cells of each element.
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
        self.arrange(planner, arrange(Format::WORD, true), Range::NONE, arrangement)
    }
}

/// Writes to `sorted`, for each position in the rows, the one that it takes its element from.
struct SortOrdinals<'a> {
    of: &'a LineSort,
    sorted: Range,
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
        planner.dispatch(self::ordinals(order), groups, arguments)?;

        // Two digits take no second copy of the ordinals, so nothing is gained by sorting those in place.
        let target = if order.format.bits == 16 { Range::NONE } else { ordinals };
        let job = SortJob::new(order.of_ordinals(), count, Route { source: ordinals, target });
        let values = Route { source: Range::NONE, target: sorted };
        planner.run(SortJob { values, value_words: 1, segments, ..job })
    }
}

/// Moves an array whose elements are `width` cells each.
struct Arrange<'a> {
    of: &'a LineSort,
    sorted: Range,
    route: Route,
    cell: Format,
    width: u32,
}

impl Job for Arrange<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { of, sorted, route: Route { mut source, target }, cell, width } = self;
        let moved = Arrangement { order: sorted, target, width, counts_in_line: 0 };
        if source == target {
            source = planner.scratch(target.size() / 4);
            let copied = Arrangement { order: Range::NONE, target: source, ..moved };
            of.arrange(planner, arrange(cell, false), target, copied)?;
        }
        of.arrange(planner, arrange(cell, false), source, moved)
    }
}
