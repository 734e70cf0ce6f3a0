//! The builder that all compactions share. It checks the operands, and runs a job of the engine on the flags.

use upsweep_kernels::internal::{
    Common, Counted, Planner, ProducedCount, Range, UserFunction, check_moved_words, element_of,
    in_units_of,
};
use upsweep_kernels::{Context, Error, IntoSlice, Operand, Slice, plan_methods};

use super::parts::{CompactionParams, CompactionStore, RunEnds, Writes};
use super::predicate::PredicateFlags;
use crate::engine::items::Items;
use crate::engine::job::{ScanJob, Tile};
use crate::engine::layout::Layout;
use crate::engine::load::{Call, Flags, Role};
use crate::engine::part::KernelPart;

/// What decides whether an element is kept.
#[derive(Clone, Debug)]
pub enum Criterion<'a> {
    Flags(Slice<'a>),
    /// A predicate of the values themselves.
    Predicate(&'a UserFunction),
    /// A predicate of any columns.
    Columns(PredicateFlags<'a>),
    RunEnds(RunEnds),
}

/// The builder of a compaction, which the methods of [`Compactor`](crate::Compactor) and [`Filter`](crate::Filter)
/// return. Scratch is under 1% of the input, and [`PredicateFlags`] add a byte for each element.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compaction<'a> {
    context: &'a Context,
    criterion: Criterion<'a>,
    writes: Writes,
    /// The input, and the layout of its elements. A list of indices from flags has none.
    values: Option<(Slice<'a>, Layout)>,
    /// Receives the number of results, as the counts of output arrays do.
    kept: Option<Slice<'a>>,
    /// Receives the values, or the run numbers.
    output: Option<Slice<'a>>,
    /// The output of a compaction that writes only indices.
    list: Option<Slice<'a>>,
    indices: Option<Slice<'a>>,
    pub(crate) lengths: Option<Slice<'a>>,
    /// The number of bits in a flag: 1, 8 or 32.
    flag_bits: u32,
    clamped: bool,
    parameters: Option<Slice<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Compaction<'a>);

impl<'a> Compaction<'a> {
    pub(crate) fn new(
        context: &'a Context,
        criterion: Criterion<'a>,
        writes: Writes,
        values: Option<(Slice<'a>, Layout)>,
        kept: Option<Slice<'a>>,
    ) -> Self {
        let has_bytes = matches!(criterion, Criterion::Flags(it) if element_of(it).is_some_and(|it| it.size == 1));
        Self {
            context,
            criterion,
            writes,
            values,
            kept,
            output: None,
            list: None,
            indices: None,
            lengths: None,
            flag_bits: if has_bytes { 8 } else { 32 },
            clamped: false,
            parameters: None,
            common: Common::default(),
        }
    }

    /// Sets the output for values or run numbers.
    pub(crate) fn writing(self, output: Slice<'a>) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Sets the output of a compaction that writes only indices.
    pub(crate) fn listing(self, output: Slice<'a>) -> Self {
        Self { list: Some(output), ..self }
    }

    /// Also writes, as a `u32`, the index that each written value had in the input. For a run, that is the index of its
    /// last value. `indices` must be as long as the output.
    pub fn with_indices(self, indices: impl Operand<'a, u32>) -> Self {
        Self { indices: Some(indices.into_slice()), ..self }
    }

    /// Reads each flag from one bit, starting at the lowest bit of each byte, as in Arrow's bitmaps. The length of a
    /// slice of flags then counts bits, and its buffer must hold the whole of their last word.
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (values, bitmap) = (gpu.upload(&[10u32, 20, 30])?, gpu.upload(&[0b101u32])?);
    /// let (output, indices) = (gpu.with_capacity::<u32>(3)?, gpu.with_capacity::<u32>(3)?);
    /// let compactor = Compactor::<u32>::new(&gpu)?;
    /// let select = compactor.select(&values, &bitmap, &output, None);
    /// gpu.run(&select.bit_flags().with_indices(&indices).plan()?);
    /// assert_eq!(gpu.read_blocking(&output)?, [10, 30]);
    /// assert_eq!(gpu.read_blocking(&indices)?, [0, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn bit_flags(mut self) -> Self {
        self.common.one_of.note("bit_flags");
        if let Criterion::Flags(flags) = &mut self.criterion {
            *flags = in_units_of(1, *flags);
        }
        Self { flag_bits: 1, ..self }
    }

    /// Reads each flag from one byte, which is set unless it is zero, as ONNX's `bool` is. The length of the flags'
    /// slice then counts bytes, and its buffer must hold the whole of their last word.
    pub fn byte_flags(mut self) -> Self {
        self.common.one_of.note("byte_flags");
        Self { flag_bits: 8, ..self }
    }

    /// Clamps the number that is written to `kept` to the output's length, as draw arguments need.
    pub fn clamped(self) -> Self {
        Self { clamped: true, ..self }
    }

    /// Gives the predicate its last argument: one element, which is read on every run.
    pub fn parameters(self, parameters: impl IntoSlice<'a>) -> Self {
        Self { parameters: Some(parameters.into_slice()), ..self }
    }

    plan_methods! {
        /// Elements past the count are ignored, and are not among the unflagged ones of a partition. The number of
        /// results is always written. Nothing is written in an output past its last result.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep compaction");
        let (flags, predicate) = match self.criterion {
            Criterion::Flags(flags) => (Some(flags), None),
            Criterion::Predicate(predicate) => (None, Some(predicate)),
            Criterion::Columns(_) | Criterion::RunEnds(_) => (None, None),
        };
        self.check_options(flags.is_some())?;
        // The count applies to the values or, for a list of indices from flags alone, to the flags.
        let (name, of_flags) = match &self.criterion {
            Criterion::Columns(flags) => flags.columns()?.counted(),
            _ => ("flags", Vec::from_iter(flags)),
        };
        let inputs = Vec::from_iter(self.values.map(|it| it.0).into_iter().chain(of_flags));
        let name = if self.values.is_some() { "values" } else { name };
        let count = planner.count(self.common.count, name, &inputs)?;
        let len = u64::from(count.limit);
        let layout = self.values.map_or(Layout::words(1), |it| it.1);
        check_moved_words(name, layout.words)?;
        let input = self
            .values
            .map_or(Ok(Range::NONE), |it| planner.input("values", it.0, layout.size(), len))?;
        let flags = flags
            .map(|it| Flags::checked(&mut planner, "flags", it, self.flag_bits, len))
            .transpose()?;
        let (flags, predicate) = match &self.criterion {
            Criterion::Columns(flags) => {
                (Some(flags.computed(&mut planner, count, self.parameters)?), None)
            }
            _ => (flags, Call::checked(&mut planner, Role::Predicate, predicate, self.parameters)?),
        };
        let flags: &dyn KernelPart = match (&self.criterion, &flags, &predicate) {
            (Criterion::RunEnds(run_ends), ..) => run_ends,
            (_, Some(flags), _) => flags,
            (.., Some(predicate)) => predicate,
            _ => unreachable!("every other criterion has flags or a predicate"),
        };

        let store = self.store(&mut planner, layout, len)?;
        let outputs = [store.output.range, store.params.indices, store.params.lengths];
        // A partition and run numbers have an output for every element, and only report the number that they find.
        let is_whole = matches!(self.writes, Writes::Partition | Writes::RunNumbers);
        planner.set_count(&outputs, count);
        let Counted { word: total, limit: total_limit } =
            planner.produced_count(ProducedCount {
                target: ("kept", self.kept),
                outputs: if is_whole { &[] } else { &outputs },
                capacity: store.params.capacity,
                most: count.limit,
                is_clamped: self.clamped,
            })?;
        let split = if store.needs_total() { total } else { Range::NONE };
        let store = CompactionStore { params: CompactionParams { split, ..store.params }, ..store };
        planner.run(ScanJob {
            input: layout.at(input),
            flags,
            tile: Tile::Flags,
            store: Some(&store),
            total,
            total_limit,
            ..ScanJob::new(count, input, Items::new(self.writes.operator(), None))
        })?;
        Ok(planner)
    }

    fn check_options(&self, has_flags: bool) -> Result<(), Error> {
        let invalid = |argument, reason: &str| {
            Err(Error::InvalidArgument { argument, reason: reason.into() })
        };
        if self.flag_bits != 32 && !has_flags {
            let option = if self.flag_bits == 1 { "bit_flags" } else { "byte_flags" };
            return invalid(option, "this compaction has no flags: leave it out");
        }
        if self.output.is_some() && self.values.is_none() {
            let reason = "the predicate's columns cannot be moved: give its `flags` to a compactor of the values";
            return invalid("values", reason);
        }
        if self.indices.is_some() && !self.moves_values() {
            return invalid("with_indices", "this compaction moves no values: leave it out");
        }
        Ok(())
    }

    fn moves_values(&self) -> bool {
        self.output.is_some() && self.writes != Writes::RunNumbers
    }

    /// Checks the outputs for an input of `len` values of `layout`, and returns the part that writes them.
    fn store(
        &self,
        planner: &mut Planner<'_>,
        layout: Layout,
        len: u64,
    ) -> Result<CompactionStore, Error> {
        let first = self.output.or(self.list);
        let capacity = match self.writes {
            Writes::Partition | Writes::RunNumbers => len,
            Writes::Kept | Writes::RunLengths => first.map_or(0, |it| it.len()).min(len),
        };
        let layout = if self.moves_values() { layout } else { Layout::words(1) };
        let mut checked = |name, slice: Option<_>, size| {
            slice.map_or(Ok(Range::NONE), |slice| planner.output(name, slice, size, capacity))
        };
        let lengths = checked("lengths", self.lengths, 4)?;
        let output = checked("output", self.output, layout.size())?;
        let indices = match self.list {
            Some(_) => checked("output", self.list, 4)?,
            None => checked("indices", self.indices, 4)?,
        };
        Ok(CompactionStore {
            writes: self.writes,
            output: layout.at(output),
            has_values: self.moves_values(),
            has_indices: self.list.or(self.indices).is_some(),
            params: CompactionParams {
                capacity: capacity as u32,
                indices,
                lengths,
                split: Range::NONE,
            },
        })
    }
}
