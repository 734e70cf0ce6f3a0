//! Counts: how an operation learns how many elements are live, and how it passes that on to its outputs.
//!
//! 1. A builder calls [`Planner::count`] with its option `count` and its inputs. The result follows the option, or else
//!    the count of an input that is an `Array`.
//! 2. For each output it calls [`Planner::set_count`], or [`Planner::produced_count`] if its kernels find the number of
//!    results themselves. That only makes a note on the operand.
//! 3. After the builder's jobs, `write_output_counts` acts on the notes. Where an array's count is not already in the
//!    right place, it adds a dispatch of one thread that writes it.
//!
//! An operation on plain slices has no notes, and so gets no such dispatch.

use std::sync::{Arc, Mutex};

use upsweep_shaders::common;

use super::lines::Axis;
use super::operands::{ArrayOutput, CheckedOperand, checked_operand};
use super::planner::{Layout, Planner};
use crate::count::CountSource;
use crate::range::{Counted, Memory, Range};
use crate::shader::Variant;
use crate::slice::{ArrayCount, Live, TrackedCount, Word};
use crate::threads::lock;
use crate::{Count, Error, Slice};

crate::params! {
    struct DeriveParams {
        count: Counted,
        divisor: u32,
        factor: u32,
        least_rest: u32,
        is_cut: u32,
        addend_word: Range,
        addend_limit: u32,
        derived: Range,
    }
}

/// Returns the kernel that computes one count from others.
pub(crate) fn variant() -> Variant {
    Variant::new(common::DERIVE_COUNT, "ups_derive_count").params::<DeriveParams>()
}

/// The count of an output: `factor` results for each row of `divisor` live elements, some for a last row that is only
/// partly live, and `addend` more.
#[derive(Clone, Copy, Debug)]
pub struct OutputCount {
    count: Counted,
    divisor: u32,
    factor: u32,
    /// The fewest live elements with which a partly live row gets its results.
    least_rest: u32,
    /// Whether a partly live row gets no more results than it has live elements.
    is_cut: bool,
    addend: Counted,
    /// Whether the elements past this count are written too, so that an array without a count is not left stale.
    is_written_whole: bool,
    /// Whether the operation's kernels find the count, which may then exceed `count.limit`.
    is_produced: bool,
}

/// One result for each live element.
impl From<Counted> for OutputCount {
    fn from(count: Counted) -> Self {
        let addend = Counted::fixed(0);
        Self {
            count,
            divisor: 1,
            factor: 1,
            least_rest: 1,
            is_cut: false,
            addend,
            is_written_whole: false,
            is_produced: false,
        }
    }
}

/// Converts a length that the planner has checked, or will refuse, to the width that kernels count in.
fn saturated(len: u64) -> u32 {
    len.try_into().unwrap_or(u32::MAX)
}

impl OutputCount {
    pub(super) fn fixed(len: u64) -> Self {
        Counted::fixed(saturated(len)).into()
    }

    /// `results` for each row of `row_length` elements that has a live one.
    pub fn by_rows(count: Counted, row_length: u64, results: u64) -> Self {
        Self { divisor: saturated(row_length).max(1), factor: saturated(results), ..count.into() }
    }

    /// Gives a partly live row its results only if it has at least this many live `elements`.
    #[must_use]
    pub fn needing(self, elements: u64) -> Self {
        Self { least_rest: saturated(elements).max(1), ..self }
    }

    /// Gives a partly live row at most one result for each of its live elements.
    #[must_use]
    pub fn cut_to_live(self) -> Self {
        Self { is_cut: true, ..self }
    }

    /// One result for each live element of two inputs.
    pub fn sum(count: Counted, addend: Counted) -> Self {
        Self { addend, ..count.into() }
    }

    /// Says that the operation also writes the results past this count, as a reduction does for empty rows.
    #[must_use]
    pub fn written_whole(self) -> Self {
        Self { is_written_whole: true, ..self }
    }

    fn is_on_gpu(self) -> bool {
        self.count.is_on_gpu() || self.addend.is_on_gpu()
    }

    /// Whether the result is just `count`.
    fn is_copy(self) -> bool {
        (self.divisor, self.factor, self.addend.limit) == (1, 1, 0)
    }

    /// The largest value, which is the only one unless the count is on the GPU.
    fn limit(self) -> u32 {
        let (rows, rest) = (self.count.limit / self.divisor, self.count.limit % self.divisor);
        let last = if self.is_cut { rest.min(self.factor) } else { self.factor };
        let last = if rest >= self.least_rest { last } else { 0 };
        rows.saturating_mul(self.factor).saturating_add(last).saturating_add(self.addend.limit)
    }
}

/// A count that an operation's kernels find, such as the number of elements that a select keeps.
#[derive(Clone, Copy, Debug)]
pub struct ProducedCount<'a> {
    /// The name of the argument that receives the count, and that argument if the caller gave it.
    pub target: (&'static str, Option<Slice<'a>>),
    /// The outputs that hold this many results. Those that are [`Range::NONE`] are skipped.
    pub outputs: &'a [Range],
    /// The number of results that the outputs have room for.
    pub capacity: u32,
    /// The largest number of results that there can be.
    pub most: u32,
    /// Whether the caller wants the count clamped to `capacity`.
    pub is_clamped: bool,
}

/// What a layout knows about its counts.
#[derive(Clone, Default)]
pub(crate) struct CountLedger {
    /// The length of the longest slice that a count applies to. A warm-up tries sizes up to this one.
    pub(super) capacity: u64,
    /// The name of the operand that the first count applies to.
    pub(super) counted: Option<&'static str>,
    /// Whether a count on the GPU was taken from an array, so that the caller expects it to travel on.
    follows_array: bool,
    /// For a count that was given in rows: the count in elements, the count in rows, and the length of a row.
    in_rows: Option<(Range, Counted, u32)>,
    /// The words that must receive a copy of a produced count.
    copies: Vec<(Counted, Range)>,
    /// The new count of each of a sequence's arrays that the operation writes.
    pub(crate) tracked: Vec<(Arc<Mutex<TrackedCount>>, Live)>,
    /// For each word of such a count, the index of the step that computes it.
    derived: Vec<(Word, usize)>,
    /// In a sequence, for an output that may be too short: the unclamped count, and the output's capacity.
    pub(crate) overflow: Option<(Word, u32)>,
}

impl Layout {
    /// Drops the steps that only compute the count of a sequence's array, unless `is_read` holds for that count.
    pub(crate) fn drop_unread_counts(&mut self, is_read: impl Fn(&Word) -> bool) {
        for (_, step) in self.counts.derived.iter().filter(|it| !is_read(&it.0)) {
            self.steps[*step].workgroups = 0;
        }
    }
}

impl Planner<'_> {
    /// Checks the builder's option `count`, which says how many elements of `inputs` are live. The first input is the
    /// operand `name`, and the others have an element for each of its elements.
    ///
    /// A count on the GPU replaces the inputs' own. Without one, the result follows the first input that is an array
    /// with a count, and a fixed count only limits that further.
    pub fn count(
        &mut self,
        count: Option<Count<'_>>,
        name: &'static str,
        inputs: &[Slice<'_>],
    ) -> Result<Counted, Error> {
        self.count_along(None, count, name, inputs)
    }

    /// Like [`count`](Self::count), for a builder that may have an `axis`, and so may be given a count in rows.
    pub fn count_along(
        &mut self,
        axis: Option<Axis>,
        count: Option<Count<'_>>,
        name: &'static str,
        inputs: &[Slice<'_>],
    ) -> Result<Counted, Error> {
        let groups = Vec::from_iter(inputs.iter().map(|&input| (input, 1)));
        self.checked_count(("count", count), (name, inputs[0].len), &groups, axis)
    }

    /// Like [`count`](Self::count), but for an option that errors call `argument`.
    pub fn count_called(
        &mut self,
        argument: &'static str,
        count: Option<Count<'_>>,
        name: &'static str,
        inputs: &[Slice<'_>],
    ) -> Result<Counted, Error> {
        let groups = Vec::from_iter(inputs.iter().map(|&input| (input, 1)));
        self.checked_count((argument, count), (name, inputs[0].len), &groups, None)
    }

    /// Like [`count`](Self::count), but counts up to `len` groups of elements, such as index tuples. Each input comes
    /// with the number of its elements in a group.
    pub fn count_of_groups(
        &mut self,
        count: Option<Count<'_>>,
        name: &'static str,
        len: u64,
        inputs: &[(Slice<'_>, u64)],
    ) -> Result<Counted, Error> {
        self.checked_count(("count", count), (name, len), inputs, None)
    }

    fn checked_count(
        &mut self,
        (argument, count): (&'static str, Option<Count<'_>>),
        (name, len): (&'static str, u64),
        inputs: &[(Slice<'_>, u64)],
        axis: Option<Axis>,
    ) -> Result<Counted, Error> {
        let ledger = &mut self.layout.counts;
        ledger.capacity = ledger.capacity.max(len);
        ledger.counted.get_or_insert(name);

        let count = count.unwrap_or(Count::fixed(u64::MAX));
        let row_length = match (count.is_in_rows, axis) {
            (false, _) => 1,
            (true, Some(axis)) => axis.row_length(),
            (true, None) => {
                let reason = "it is in rows, but the input has none: give `rows` or `axis`".into();
                return Err(Error::InvalidArgument { argument, reason });
            }
        };
        let given = match count.source {
            CountSource::Fixed(limit) => Live { word: None, limit },
            CountSource::Gpu(slice) => {
                Live { word: Some(slice.only_word(argument)?), limit: u64::MAX }
            }
            CountSource::Of(array) => array.live(),
        };
        let mut limit = given.limit.saturating_mul(row_length).min(count.most).min(len);
        // The word that holds the count, if any, with the divisor and the factor that turn it into elements or groups.
        let mut source = given.word.map(|word| (word, 1, row_length));
        let is_own_word = matches!(count.source, CountSource::Gpu(_));
        for &(input, group) in inputs.iter().filter(|it| it.1 > 0 && !is_own_word) {
            let live = input.live();
            // An input that is simply too short is an error, which checking that operand will report.
            if live.limit < input.len {
                limit = limit.min(live.limit.div_ceil(group));
            }
            source = source.or(live.word.map(|word| (word, group, 1)));
        }
        if limit > Self::MAX_LEN {
            return Err(Error::TooLong { argument: name, len: limit, max: Self::MAX_LEN });
        }
        let Some((word, divisor, factor)) = source else { return Ok(Counted::fixed(limit as u32)) };

        self.layout.counts.follows_array |= !is_own_word;
        let operand = checked_operand(argument, word.slice(), 4, 1)?;
        let operand = CheckedOperand { small: true, is_followed_count: !is_own_word, ..operand };
        let word = self.add_operand(operand)?;
        if (divisor, factor) == (1, 1) {
            return Ok(Counted { word, limit: limit as u32 });
        }
        let given = Counted { word, limit: saturated(limit.div_ceil(factor.max(1)) * divisor) };
        let converted = self.private(1);
        self.derive_count(OutputCount::by_rows(given, divisor, factor), converted)?;
        self.layout.counts.in_rows = (divisor == 1).then(|| (converted, given, saturated(factor)));
        Ok(Counted { word: converted, limit: limit as u32 })
    }

    /// Says what count each of `outputs` gets, if it is an array.
    pub fn set_count(&mut self, outputs: &[Range], count: impl Into<OutputCount>) {
        let mut count = count.into();
        // A number of rows that the caller gave need not be recovered from the number of elements.
        if let Some((elements, rows, row_length)) = self.layout.counts.in_rows
            && (count.count.word, count.divisor) == (elements, row_length)
            && count.count.limit.is_multiple_of(row_length)
        {
            let limit = count.count.limit / row_length;
            count = OutputCount { count: Counted { limit, ..rows }, divisor: 1, ..count };
        }
        for output in outputs {
            if let Memory::Operand(index) = output.memory
                && let Some(array) = &mut self.layout.operands[index].array
            {
                array.count = count;
            }
        }
    }

    /// Checks where a produced count goes. Returns the word to which the kernels must write it, and the limit to which
    /// they must clamp it.
    pub fn produced_count(&mut self, produced: ProducedCount<'_>) -> Result<Counted, Error> {
        self.place_produced_count(produced, false)
    }

    /// Like [`produced_count`](Self::produced_count). If `is_aligned`, the word starts a binding, as a caller's own
    /// kernel needs.
    pub(crate) fn place_produced_count(
        &mut self,
        produced: ProducedCount<'_>,
        is_aligned: bool,
    ) -> Result<Counted, Error> {
        let ProducedCount { target: (name, target), outputs, capacity, most, is_clamped } =
            produced;
        let outputs = Vec::from_iter(outputs.iter().copied().filter(|&it| it != Range::NONE));
        let arrays = Vec::from_iter(outputs.iter().filter_map(|output| match output.memory {
            Memory::Operand(index) => self.layout.operands[index].array.clone(),
            _ => None,
        }));
        if target.is_none() && arrays.is_empty() && !outputs.is_empty() {
            let reason = "it is `None`, and the output has no count: name one `u32`".into();
            return Err(Error::InvalidArgument { argument: name, reason });
        }
        let may_overflow = most > capacity;
        let spare_word = self.context.spare_word.clone().filter(|_| may_overflow);
        let reports_overflow = spare_word.is_some();
        let target = self.result(name, target, 4, 1)?;

        // The kernels write to a place that needs the count anyway, if there is one, to save a copy.
        let own_word = arrays.into_iter().find_map(|array| match array.place {
            ArrayCount::Word(word) if array.len <= capacity.into() || !may_overflow => Some(word),
            ArrayCount::Tracked(count) => Some(lock(&count).next_word.clone()),
            _ => None,
        });
        let word = match (own_word.filter(|_| !is_aligned), spare_word) {
            // The caller's words get clamped copies, because the report needs the count as it was.
            (_, Some(spare)) if is_clamped => self.count_output(name, &spare)?,
            _ if target != Range::NONE => target,
            (Some(word), _) | (None, Some(word)) => self.count_output(name, &word)?,
            (None, None) => self.private(1),
        };
        let count = Counted { word, limit: capacity };
        if ![word, Range::NONE].contains(&target) {
            self.layout.counts.copies.push((count, target));
        }
        if reports_overflow {
            self.layout.counts.overflow = self.word_of(word).map(|word| (word, capacity));
        }
        self.set_count(&outputs, OutputCount { is_produced: !is_clamped, ..count.into() });
        self.layout.counts.follows_array |= !outputs.is_empty();
        Ok(Counted {
            word,
            limit: if is_clamped && !reports_overflow { capacity } else { u32::MAX },
        })
    }

    /// Adds the steps that give the output arrays their counts. Call this once, after the operation's jobs.
    pub(crate) fn write_output_counts(&mut self) -> Result<(), Error> {
        for (count, target) in std::mem::take(&mut self.layout.counts.copies) {
            self.derive_count(count.into(), target)?;
        }
        let outputs =
            self.layout.operands.iter_mut().filter_map(|it| Some((it.name, it.array.take()?)));
        // A sequence's arrays come last, because they may share a word only if nothing here overwrites it.
        let (tracked, others): (Vec<_>, Vec<_>) =
            outputs.partition(|(_, array)| matches!(array.place, ArrayCount::Tracked(_)));
        for (argument, ArrayOutput { len, place, count }) in others.into_iter().chain(tracked) {
            match place {
                ArrayCount::None => {
                    if count.is_on_gpu()
                        && self.layout.counts.follows_array
                        && !count.is_written_whole
                    {
                        let reason = "the number of results is known only on the GPU, but this array has no count: \
                                      make it with `with_capacity`, or give its `slice()`";
                        return Err(Error::InvalidArgument { argument, reason: reason.into() });
                    }
                }
                ArrayCount::Word(word) => self.write_count(argument, &word, len, count)?,
                ArrayCount::Tracked(tracked) => self.track_count(argument, tracked, count)?,
            }
        }
        Ok(())
    }

    /// Writes `count` to the `word` of an array of `len` elements, unless it is there already.
    fn write_count(
        &mut self,
        name: &'static str,
        word: &Word,
        len: u64,
        mut count: OutputCount,
    ) -> Result<(), Error> {
        let is_limited = u64::from(count.count.limit) < len;
        let is_shared =
            count.is_copy() && !is_limited && self.word_of(count.count.word).as_ref() == Some(word);
        let is_written = |it: &CheckedOperand| it.small && it.size == 4 && it.overwrites(word);
        if is_shared || self.layout.operands.iter().any(is_written) {
            return Ok(());
        }
        // A produced count stays unclamped, to tell how far to grow. Readers clamp it to the array's length.
        if count.is_produced && !is_limited {
            count.count.limit = u32::MAX;
        }
        let target = self.count_output(name, word)?;
        self.derive_count(count, target)
    }

    /// Notes `count` as the new count of a sequence's array. The array shares an existing word if it can.
    fn track_count(
        &mut self,
        name: &'static str,
        tracked: Arc<Mutex<TrackedCount>>,
        count: OutputCount,
    ) -> Result<(), Error> {
        let is_intact = |word: &Word| match count.count.word.memory {
            Memory::Operand(index) if self.layout.operands[index].written => true,
            _ => !self.layout.operands.iter().any(|it| it.overwrites(word)),
        };
        let shared =
            self.word_of(count.count.word).filter(|word| count.is_copy() && is_intact(word));
        let word = match shared {
            None if count.is_on_gpu() => Some(self.derive_tracked_count(name, &tracked, count)?),
            shared => shared,
        };
        self.layout.counts.tracked.push((tracked, Live { word, limit: count.limit().into() }));
        Ok(())
    }

    /// Gives a sequence's array a word of its own, with the value that its count has now.
    pub(crate) fn detach_count(&mut self, tracked: &Arc<Mutex<TrackedCount>>) -> Result<(), Error> {
        let Live { word, limit } = lock(tracked).live.clone();
        let Some(word) = word else { return Ok(()) };
        let count =
            Counted { word: self.small_input("count", word.slice(), 4)?, limit: saturated(limit) };
        let word = Some(self.derive_tracked_count("count", tracked, count.into())?);
        self.layout.counts.tracked.push((tracked.clone(), Live { word, limit }));
        Ok(())
    }

    /// Adds a step that computes `count` into the next word of a sequence's array, and returns that word.
    fn derive_tracked_count(
        &mut self,
        name: &'static str,
        tracked: &Mutex<TrackedCount>,
        count: OutputCount,
    ) -> Result<Word, Error> {
        let word = lock(tracked).next_word.clone();
        let target = self.count_output(name, &word)?;
        self.layout.counts.derived.push((word.clone(), self.layout.steps.len()));
        self.derive_count(count, target).map(|()| word)
    }

    /// Adds a step that writes `count` to the first word of `derived`.
    pub(crate) fn derive_count(&mut self, count: OutputCount, derived: Range) -> Result<(), Error> {
        let OutputCount { count, divisor, factor, least_rest, is_cut, addend, .. } = count;
        let (addend_word, addend_limit) = (addend.word, addend.limit);
        let params = DeriveParams {
            count,
            divisor,
            factor,
            least_rest,
            is_cut: is_cut.into(),
            addend_word,
            addend_limit,
            derived,
        };
        self.dispatch(variant(), 1, &params)
    }

    fn count_output(&mut self, name: &'static str, word: &Word) -> Result<Range, Error> {
        self.result(name, Some(word.slice()), 4, 1)
    }

    /// Returns the place of `range` if it is an operand, and not memory of the plan's own.
    fn word_of(&self, range: Range) -> Option<Word> {
        let Memory::Operand(index) = range.memory else { return None };
        Some(self.layout.operands[index].word())
    }
}
