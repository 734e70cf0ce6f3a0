//! Collects dispatches and the memory that they need, without touching the device.

use std::borrow::Cow;
use std::cell::Cell;

use upsweep_slicing::Arena;

use super::operands::Operand;
use super::range::{Memory, Range};
use crate::Error;
use crate::context::Context;
use crate::profile::{Profile, within_limit};
use crate::shader::{Arguments, Variant};

/// One kernel over some workgroups, which may take several dispatches.
pub(super) struct Step {
    pub(super) variant: Variant,
    pub(super) workgroups: u32,
    pub(super) indirect: Option<Range>,
    pub(super) arguments: Arguments,
}

/// A checked [`Count`](crate::Count), as `core/count.wgsl` takes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counted {
    /// Where it is, if it is on the GPU.
    pub word: Range,
    /// The count itself, or the most that it can be.
    pub limit: u32,
}

impl Counted {
    /// A count known when planning.
    pub fn fixed(limit: u32) -> Self {
        Self { word: Range::NONE, limit }
    }

    /// Whether the count is on the GPU.
    pub fn is_on_gpu(&self) -> bool {
        self.word != Range::NONE
    }
}

/// An operation on checked ranges. One lies under each builder, and may [run](Planner::run) others.
pub trait Job {
    /// Adds its dispatches.
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error>;
}

/// Lays out a plan. Nothing is compiled or allocated before [`finish`](Self::finish), so the same
/// layout also answers [`scratch_size`](Self::scratch_size).
pub struct Planner<'a> {
    pub(super) context: &'a Context,
    pub(super) label: Cow<'static, str>,
    /// The longest slice that a count applies to.
    pub(super) capacity: u64,
    /// The operand that the first count applies to.
    pub(super) counted: Option<&'static str>,
    pub(super) operands: Vec<Operand>,
    pub(super) scratch_sizes: Vec<u64>,
    /// The indices of the scratch ranges that are in use, the latest last.
    live_scratch: Vec<usize>,
    /// The caller's, if any.
    pub(super) shared_scratch: Range,
    /// What the plan's own buffers hold before the first run.
    pub(super) private_words: Vec<Vec<u32>>,
    pub(super) steps: Vec<Step>,
    pub(super) prepared: Vec<Variant>,
    /// Whether it was a kernel that made [`finish`](Self::finish) fail.
    pub(super) has_unbuilt_kernel: Cell<bool>,
}

impl<'a> Planner<'a> {
    /// The longest operand, which leaves kernels room to round a `u32` index up to a whole tile.
    pub const MAX_LEN: u64 = (1 << 32) - (1 << 20);

    /// An empty plan. `label` names it in debuggers.
    pub fn new(context: &'a Context, label: &'static str) -> Self {
        Self {
            context,
            label: label.into(),
            capacity: 0,
            counted: None,
            operands: Vec::new(),
            scratch_sizes: Vec::new(),
            live_scratch: Vec::new(),
            shared_scratch: Range::NONE,
            private_words: Vec::new(),
            steps: Vec::new(),
            prepared: Vec::new(),
            has_unbuilt_kernel: Cell::new(false),
        }
    }

    /// With the caller's label, if there is one.
    #[must_use]
    pub fn labelled(self, label: Option<&str>) -> Self {
        Self { label: label.map_or(self.label, |label| label.to_owned().into()), ..self }
    }

    /// What shapes this plan's kernels.
    pub fn profile(&self) -> &'a Profile {
        &self.context.profile
    }

    pub(super) fn range(&self, memory: Memory, offset: u64, size: u64) -> Range {
        Range { memory, offset, size, alignment: self.profile().alignment() }
    }

    /// Adds `job`. Later ones may reuse the scratch that it asks for.
    pub fn run(&mut self, job: impl Job) -> Result<(), Error> {
        let outer = self.live_scratch.len();
        job.lay_out(self)?;
        self.live_scratch.truncate(outer);
        Ok(())
    }

    /// Temporary words, which hold garbage until this job writes them, and last as long as it does.
    pub fn scratch(&mut self, words: u64) -> Range {
        let (size, sizes) = (4 * words, &mut self.scratch_sizes);
        let free = (0..sizes.len()).filter(|index| !self.live_scratch.contains(index));
        let index = free.min_by_key(|&index| sizes[index].abs_diff(size)).unwrap_or(sizes.len());
        sizes.resize(sizes.len().max(index + 1), 0);
        sizes[index] = sizes[index].max(size);
        self.live_scratch.push(index);
        self.range(Memory::Scratch(index), 0, size)
    }

    /// A small buffer of the plan's own: zero before the first run, and kept between runs.
    pub fn private(&mut self, words: u64) -> Range {
        self.table(vec![0; words as usize])
    }

    /// The same, but it starts as `words`.
    pub fn table(&mut self, words: Vec<u32>) -> Range {
        let range =
            self.range(Memory::Private(self.private_words.len()), 0, 4 * words.len() as u64);
        self.private_words.push(words);
        range
    }

    /// Whether `range` fits one binding.
    pub fn fits(&self, range: Range) -> bool {
        self.check_fits(range).is_ok()
    }

    /// Refuses a range that does not fit one binding. Every dispatch checks its bindings this way.
    pub fn check_fits(&self, range: Range) -> Result<(), Error> {
        let needed = 4 * u64::from(range.at()) + range.size;
        within_limit(
            if matches!(range.memory, Memory::Operand(_)) {
                self.name_of(range)
            } else {
                self.largest_operand()
            },
            "max_storage_buffer_binding_size",
            needed,
            self.profile().max_binding(),
        )
    }

    /// The operand to blame when the plan's own memory passes a limit, since that memory grows with the
    /// operands. Among equally large ones it is the one that the count applies to, or else the first.
    pub(super) fn largest_operand(&self) -> &'static str {
        let arrays = self.operands.iter().rev().filter(|it| it.name != "scratch");
        let largest = arrays.max_by_key(|it| (it.size, Some(it.name) == self.counted));
        largest.map_or("input", |it| it.name)
    }

    pub(super) fn name_of(&self, range: Range) -> &'static str {
        match range.memory {
            Memory::Operand(index) => self.operands[index].name,
            _ => "scratch",
        }
    }

    /// Cuts `len` elements into runs of whole tiles, each of which fits a binding with `margin`
    /// more bytes. Each run is its first element and its length.
    pub fn windows(
        &self,
        len: u64,
        tile: u32,
        element_size: u64,
        margin: u64,
    ) -> Result<Vec<(u64, u64)>, Error> {
        let profile = self.profile();
        let job = upsweep_slicing::Job::new(len, tile, u32::MAX);
        let job = job.binding(
            element_size,
            profile.max_binding().saturating_sub(margin),
            profile.alignment(),
        );
        Ok(job.slice()?.slices.iter().map(|slice| (slice.first, slice.len)).collect())
    }

    /// Runs `variant` on `workgroups` workgroups, in as many dispatches as the device's limit asks
    /// for: a workgroup's index is `ups_params.first_workgroup + workgroup_id.x`. Ranges that the entry
    /// point does not use are not bound.
    pub fn dispatch(
        &mut self,
        variant: Variant,
        workgroups: u32,
        arguments: impl Into<Arguments>,
    ) -> Result<(), Error> {
        let mut arguments = arguments.into();
        debug_assert_eq!(variant.fields, arguments.fields);
        arguments.ranges().try_for_each(|range| self.check_fits(range))?;
        arguments.words.resize(arguments.words.len().next_multiple_of(4), 0);
        let variant = variant.in_dialect_of(self.profile());
        self.steps.push(Step { variant, workgroups, indirect: None, arguments });
        Ok(())
    }

    /// Like [`dispatch`](Self::dispatch), on the `grid` that an earlier step writes to three
    /// [`private`](Self::private) words.
    pub fn dispatch_indirect(
        &mut self,
        variant: Variant,
        grid: Range,
        arguments: impl Into<Arguments>,
    ) -> Result<(), Error> {
        self.dispatch(variant, 1, arguments)?;
        self.steps.last_mut().into_iter().for_each(|step| step.indirect = Some(grid));
        Ok(())
    }

    /// Those of its steps, and those that it prepares.
    pub fn variants(&self) -> impl Iterator<Item = &Variant> {
        self.steps.iter().map(|step| &step.variant).chain(&self.prepared)
    }

    /// Compiles `variants` along with the plan, so that a later plan of another shape need not.
    pub fn prepare(&mut self, variants: Vec<Variant>) {
        let profile = self.profile();
        self.prepared.extend(variants.into_iter().map(|variant| variant.in_dialect_of(profile)));
    }

    /// Bytes of shared scratch that the plan needs, wherever in its buffer that scratch starts.
    pub fn scratch_size(&self) -> Result<u64, Error> {
        let alignment = self.profile().alignment();
        let mut arena = Arena::new(alignment);
        for &size in self.scratch_sizes.iter().filter(|&&size| size > 0) {
            arena.push(size)?;
        }
        Ok(if arena.size() == 0 { 0 } else { arena.size() + u64::from(alignment) })
    }
}
