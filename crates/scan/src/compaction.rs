//! The builder of compactions.

use upsweep_kernels::internal::{Common, Planner, Range, UserFunction, check_moved_words};
use upsweep_kernels::{Context, Error, Slice, plan_methods};

use crate::array::Layout;
use crate::element::Call;
use crate::items::Items;
use crate::keep::{Keep, KeepParams, Keeping, RunEnds};
use crate::kernel::{ScanJob, Tile};
use crate::load::Flags;
use crate::stage::Stage;

/// What decides whether an element is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Criterion<'a> {
    Flags(Slice<'a>),
    Predicate(&'a UserFunction),
    RunEnds(RunEnds),
}

/// A compaction being described; see [`Compactor`](crate::Compactor). Scratch is under 1% of the input.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compaction<'a> {
    context: &'a Context,
    criterion: Criterion<'a>,
    keep: Keep,
    /// With the words of each.
    values: Option<(Slice<'a>, u32)>,
    kept: Slice<'a>,
    /// For values, or the numbers of runs.
    output: Option<Slice<'a>>,
    /// The output of a compaction that writes only indices.
    list: Option<Slice<'a>>,
    indices: Option<Slice<'a>>,
    pub(crate) lengths: Option<Slice<'a>>,
    flag_bits: u32,
    clamped: bool,
    parameters: Option<Slice<'a>>,
    common: Common<'a>,
}

impl<'a> Compaction<'a> {
    pub(crate) fn new(
        context: &'a Context,
        criterion: Criterion<'a>,
        keep: Keep,
        values: Option<(Slice<'a>, u32)>,
        kept: Slice<'a>,
    ) -> Self {
        Self {
            context,
            criterion,
            keep,
            values,
            kept,
            output: None,
            list: None,
            indices: None,
            lengths: None,
            flag_bits: 32,
            clamped: false,
            parameters: None,
            common: Common::default(),
        }
    }

    pub(crate) fn writing(self, output: Slice<'a>) -> Self {
        Self { output: Some(output), ..self }
    }

    pub(crate) fn listing(self, output: Slice<'a>) -> Self {
        Self { list: Some(output), ..self }
    }

    /// Also writes the index that each value had, as a `u32`: for a run, that of its last. `indices` is as
    /// long as the output.
    pub fn with_indices(self, indices: Slice<'a>) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// Takes each flag from a bit, the lowest of a byte first, as in Arrow's bitmaps. The length of the
    /// flags' slice counts bits, and its buffer holds their last word whole.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (values, bitmap) = (gpu.buffer(&[10u32, 20, 30]), gpu.buffer(&[0b101u32]));
    /// let [output, indices, kept] = [(); 3].map(|()| gpu.buffer(&[0u32; 2]));
    /// let [o, i, k] = [&output, &indices, &kept].map(|buffer| Slice::new(buffer, 2));
    /// let compactor = Compactor::<u32>::new(&gpu.device)?;
    /// let select = compactor.select(Slice::new(&values, 3), Slice::new(&bitmap, 3), o, k);
    /// gpu.run(&select.bit_flags().with_indices(i).plan()?);
    /// assert_eq!([&output, &indices].map(|it| gpu.read::<u32>(it)), [[10, 30], [0, 2]]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn bit_flags(mut self) -> Self {
        self.common.one_of.note("bit_flags");
        Self { flag_bits: 1, ..self }
    }

    /// Like [`bit_flags`](Self::bit_flags), from bytes that are set unless zero, as ONNX's `bool`.
    pub fn byte_flags(mut self) -> Self {
        self.common.one_of.note("byte_flags");
        Self { flag_bits: 8, ..self }
    }

    /// Writes a number of at most the output's length, as draw arguments need.
    pub fn clamped(self) -> Self {
        Self { clamped: true, ..self }
    }

    /// The one element that a predicate gets as its third argument, read on each run.
    pub fn parameters(self, parameters: Slice<'a>) -> Self {
        Self { parameters: Some(parameters), ..self }
    }

    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep compaction");
        let (flags, predicate) = match self.criterion {
            Criterion::Flags(flags) => (Some(flags), None),
            Criterion::Predicate(predicate) => (None, Some(predicate)),
            Criterion::RunEnds(_) => (None, None),
        };
        self.check_options(flags.is_some())?;
        let leading = self.values.map(|it| it.0).or(flags);
        let name = if self.values.is_some() { "values" } else { "flags" };
        let count = planner.count(self.common.count, name, leading.map_or(0, |it| it.len()))?;
        let len = u64::from(count.limit);
        let layout = Layout::words(self.values.map_or(1, |it| it.1));
        check_moved_words(name, layout.words)?;
        let input = self
            .values
            .map_or(Ok(Range::NONE), |it| planner.input("values", it.0, layout.size(), len))?;
        let flags = flags
            .map(|it| Flags::checked(&mut planner, "flags", it, self.flag_bits, len))
            .transpose()?;
        let predicate = Call::of(&mut planner, predicate, self.parameters)?;
        let load: &dyn Stage = match (&self.criterion, &flags, &predicate) {
            (Criterion::RunEnds(run_ends), ..) => run_ends,
            (_, Some(flags), _) => flags,
            (.., Some(predicate)) => predicate,
            _ => unreachable!("every other criterion has flags or a predicate"),
        };

        let store = self.store(&mut planner, layout, len)?;
        let total = planner.result("kept", Some(self.kept), 4, 1)?;
        let split = if store.needs_total() { total } else { Range::NONE };
        let store = Keeping { params: KeepParams { split, ..store.params }, ..store };
        planner.run(ScanJob {
            input: layout.at(input),
            load,
            tile: Tile::Flags,
            store: Some(&store),
            total,
            total_limit: if self.clamped { store.params.room } else { u32::MAX },
            ..ScanJob::new(count, input, Items::new(self.keep.operator(), None))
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
        if self.indices.is_some() && !self.moves_values() {
            return invalid("with_indices", "this compaction moves no values: leave it out");
        }
        Ok(())
    }

    fn moves_values(&self) -> bool {
        self.output.is_some() && self.keep != Keep::Numbers
    }

    /// The outputs, for `len` values of `layout`.
    fn store(&self, planner: &mut Planner<'_>, layout: Layout, len: u64) -> Result<Keeping, Error> {
        let first = self.output.or(self.list);
        let room = match self.keep {
            Keep::Sides | Keep::Numbers => len,
            Keep::Kept | Keep::Lengths => first.map_or(0, |it| it.len()).min(len),
        };
        let layout = if self.moves_values() { layout } else { Layout::words(1) };
        let mut checked = |name, slice: Option<_>, size| {
            slice.map_or(Ok(Range::NONE), |slice| planner.output(name, slice, size, room))
        };
        let lengths = checked("lengths", self.lengths, 4)?;
        let output = checked("output", self.output, layout.size())?;
        let indices = match self.list {
            Some(_) => checked("output", self.list, 4)?,
            None => checked("indices", self.indices, 4)?,
        };
        Ok(Keeping {
            keep: self.keep,
            output: layout.at(output),
            has_values: self.moves_values(),
            has_indices: self.list.or(self.indices).is_some(),
            params: KeepParams { room: room as u32, indices, lengths, split: Range::NONE },
        })
    }
}
