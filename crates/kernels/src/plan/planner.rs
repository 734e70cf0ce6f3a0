//! `Planner`: collects an operation's dispatches and the memory that they need, without touching the device.
//!
//! This file holds the planner's state and the methods that jobs call. The other files of this folder add methods
//! for the other steps of planning, which `mod.rs` lists.

use std::borrow::Cow;
use std::cell::Cell;

use upsweep_slicing::Arena;

use super::counts::CountLedger;
use super::operands::CheckedOperand;
use crate::Error;
use crate::context::Context;
use crate::error::within_limit;
use crate::profile::Profile;
use crate::range::{Memory, Range};
use crate::shader::{Arguments, Variant};

/// One kernel over some workgroups. A step becomes several dispatches if it has more workgroups than the device
/// allows in one, and none if it has no workgroups.
#[derive(Clone)]
pub(super) struct Step {
    pub(super) variant: Variant,
    pub(super) workgroups: u32,
    /// The workgroups in y and z, which are 1 except for a caller's own kernel.
    pub(super) height_and_depth: [u32; 2],
    /// For an indirect dispatch, the three words that replace `workgroups`.
    pub(super) indirect: Option<Range>,
    pub(super) arguments: Arguments,
    /// For a caller's own kernel, which has no parameters, the range for each number of a binding.
    pub(super) numbered: Vec<(u32, Range)>,
}

/// A reusable piece of a plan, which works on checked ranges. Each builder hands its work to a job, and a job may
/// [run](Planner::run) the jobs of other primitives, which is how one primitive is built from others.
pub trait Job {
    /// Adds the job's scratch and dispatches to `planner`.
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error>;
}

/// All that the jobs of one operation have asked for. A sequence keeps the layout of each step until it is planned.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    /// The name of the plan in profilers and debuggers.
    pub(crate) label: Cow<'static, str>,
    pub(crate) operands: Vec<CheckedOperand>,
    /// The size in bytes of each scratch allocation. An allocation that is reused has the largest size asked of it.
    pub(super) scratch_sizes: Vec<u64>,
    /// What each private buffer holds before the first run.
    pub(super) private_words: Vec<Vec<u32>>,
    pub(super) steps: Vec<Step>,
    /// Variants that are compiled with the plan although it does not run them.
    pub(super) prepared: Vec<Variant>,
    pub(crate) counts: CountLedger,
}

/// Lays out a plan. Nothing is compiled or allocated before [`finish`](Self::finish), so the same
/// layout also answers [`scratch_size`](Self::scratch_size).
pub struct Planner<'a> {
    pub(crate) context: &'a Context,
    pub(crate) layout: Layout,
    /// The indices of the scratch allocations that the running jobs hold, as a stack.
    live_scratch: Vec<usize>,
    /// The caller's scratch, or [`Range::NONE`] if the plan allocates its own.
    pub(super) shared_scratch: Range,
    /// Whether [`finish`](Self::finish) failed because a kernel did not build, so that the portable path is worth
    /// trying.
    pub(crate) has_unbuilt_kernel: Cell<bool>,
}

impl<'a> Planner<'a> {
    /// The most elements that an operand may have. The margin below 2^32 lets kernels round a `u32` index up to a
    /// whole tile without overflow.
    pub const MAX_LEN: u64 = (1 << 32) - (1 << 20);

    /// Starts an empty plan. `label` names it in profilers and debuggers.
    pub fn new(context: &'a Context, label: &'static str) -> Self {
        Self::resume(context, Layout { label: label.into(), ..Layout::default() })
    }

    /// Goes on with a layout that an earlier planner made for the same context.
    pub(crate) fn resume(context: &'a Context, layout: Layout) -> Self {
        Self {
            context,
            layout,
            live_scratch: Vec::new(),
            shared_scratch: Range::NONE,
            has_unbuilt_kernel: Cell::new(false),
        }
    }

    /// Replaces the label by the caller's, if there is one.
    #[must_use]
    pub fn labelled(mut self, label: Option<&str>) -> Self {
        if let Some(label) = label {
            self.layout.label = label.to_owned().into();
        }
        self
    }

    /// The profile of the device that the plan is for.
    pub fn profile(&self) -> &'a Profile {
        &self.context.profile
    }

    pub(super) fn range(&self, memory: Memory, offset: u64, size: u64) -> Range {
        Range { memory, offset, size, alignment: self.profile().alignment() }
    }

    /// Adds the dispatches of `job`. The scratch that it asks for is released afterwards, so later jobs may reuse
    /// it.
    pub fn run(&mut self, job: impl Job) -> Result<(), Error> {
        let outer = self.live_scratch.len();
        job.lay_out(self)?;
        self.live_scratch.truncate(outer);
        Ok(())
    }

    /// Allocates `words` words of temporary memory. They hold garbage until the current job writes them, and belong
    /// to that job until it ends.
    pub fn scratch(&mut self, words: u64) -> Range {
        let (size, sizes) = (4 * words, &mut self.layout.scratch_sizes);
        // Reuse the released allocation that is closest in size, growing it if necessary, or else add one.
        let free = (0..sizes.len()).filter(|index| !self.live_scratch.contains(index));
        let index = free.min_by_key(|&index| sizes[index].abs_diff(size)).unwrap_or(sizes.len());
        sizes.resize(sizes.len().max(index + 1), 0);
        sizes[index] = sizes[index].max(size);
        self.live_scratch.push(index);
        self.range(Memory::Scratch(index), 0, size)
    }

    /// Allocates a small buffer of the plan's own. It is zero before the first run, and keeps its contents between
    /// runs.
    pub fn private(&mut self, words: u64) -> Range {
        self.table(vec![0; words as usize])
    }

    /// Like [`private`](Self::private), but the buffer starts out holding `words`.
    pub fn table(&mut self, words: Vec<u32>) -> Range {
        let range =
            self.range(Memory::Private(self.layout.private_words.len()), 0, 4 * words.len() as u64);
        self.layout.private_words.push(words);
        range
    }

    /// Whether `range` fits into one storage binding.
    pub fn fits(&self, range: Range) -> bool {
        self.check_fits(range).is_ok()
    }

    /// Fails if `range` does not fit into one storage binding. [`dispatch`](Self::dispatch) checks all its ranges
    /// this way.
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

    /// Returns the operand to name in the error when the plan's own memory exceeds a limit. That memory grows with
    /// the operands, so this is the largest one. Among equally large ones it is the one that the count applies to,
    /// or else the first.
    pub(super) fn largest_operand(&self) -> &'static str {
        let arrays = self.layout.operands.iter().rev().filter(|it| it.name != "scratch");
        let largest =
            arrays.max_by_key(|it| (it.size, Some(it.name) == self.layout.counts.counted));
        largest.map_or("input", |it| it.name)
    }

    /// Returns the name by which errors refer to `range`.
    pub(super) fn name_of(&self, range: Range) -> &'static str {
        match range.memory {
            Memory::Operand(index) => self.layout.operands[index].name,
            _ => "scratch",
        }
    }

    /// Cuts an array that may be too large for one binding into windows, and returns the first element and the
    /// length of each. The array has `len` elements of `element_size` bytes. Every window starts at a multiple of
    /// `tile` elements, and fits into a binding with `margin` bytes to spare.
    pub fn windows(
        &self,
        len: u64,
        tile: u32,
        element_size: u64,
        margin: u64,
    ) -> Result<Vec<(u64, u64)>, Error> {
        let profile = self.profile();
        let input = upsweep_slicing::Job::new(len, tile, u32::MAX).binding(
            element_size,
            profile.max_binding().saturating_sub(margin),
            profile.alignment(),
        );
        Ok(input.slice()?.slices.iter().map(|slice| (slice.first, slice.len)).collect())
    }

    /// Adds a step that runs `variant` on `workgroups` workgroups. `arguments` holds the variant's parameter
    /// structs, in the order in which the variant declared them. Ranges that the entry point does not use are not
    /// bound.
    ///
    /// The step becomes several dispatches if the device's limit requires it. So a kernel must compute its
    /// workgroup's index as `ups_params.first_workgroup + workgroup_id.x`.
    pub fn dispatch(
        &mut self,
        variant: Variant,
        workgroups: u32,
        arguments: impl Into<Arguments>,
    ) -> Result<(), Error> {
        let mut arguments = arguments.into();
        debug_assert_eq!(variant.fields, arguments.fields);
        arguments.ranges().try_for_each(|range| self.check_fits(range))?;
        // Pad the uniform struct to a multiple of 16 bytes.
        arguments.words.resize(arguments.words.len().next_multiple_of(4), 0);
        let variant = variant.in_dialect_of(self.profile());
        let step = Step {
            variant,
            workgroups,
            height_and_depth: [1, 1],
            indirect: None,
            arguments,
            numbered: Vec::new(),
        };
        self.layout.steps.push(step);
        Ok(())
    }

    /// Like [`dispatch`](Self::dispatch), but the GPU decides the number of workgroups. `grid` is three
    /// [`private`](Self::private) words, to which an earlier step writes the counts in x, y and z.
    pub fn dispatch_indirect(
        &mut self,
        variant: Variant,
        grid: Range,
        arguments: impl Into<Arguments>,
    ) -> Result<(), Error> {
        self.dispatch(variant, 1, arguments)?;
        self.layout.steps.last_mut().into_iter().for_each(|step| step.indirect = Some(grid));
        Ok(())
    }

    /// Adds a step that runs a caller's own kernel on a `grid` of workgroups, or on the one in `indirect`. The kernel
    /// gets each of `numbered` at that binding, so the ranges must be aligned.
    pub(crate) fn dispatch_callers(
        &mut self,
        variant: Variant,
        ([workgroups, height, depth], indirect): ([u32; 3], Option<Range>),
        numbered: Vec<(u32, Range)>,
    ) -> Result<(), Error> {
        self.dispatch(variant, workgroups, Arguments::default())?;
        let step = self.layout.steps.pop().expect("it was just added");
        self.layout.steps.push(Step {
            height_and_depth: [height, depth],
            indirect,
            numbered,
            ..step
        });
        Ok(())
    }

    /// Lists the variants of the plan's steps, followed by those that it [prepares](Self::prepare).
    pub fn variants(&self) -> impl Iterator<Item = &Variant> {
        self.layout.steps.iter().map(|step| &step.variant).chain(&self.layout.prepared)
    }

    /// Compiles `variants` along with the plan without running them, so that a later plan of another shape does not
    /// have to wait for the compiler.
    pub fn prepare(&mut self, variants: Vec<Variant>) {
        let profile = self.profile();
        self.layout
            .prepared
            .extend(variants.into_iter().map(|variant| variant.in_dialect_of(profile)));
    }

    /// Returns the bytes of scratch that a caller must give the plan. The size includes room for alignment, so that
    /// the scratch may start anywhere in its buffer.
    pub fn scratch_size(&self) -> Result<u64, Error> {
        let alignment = self.profile().alignment();
        let mut arena = Arena::new(alignment);
        for &size in self.layout.scratch_sizes.iter().filter(|&&size| size > 0) {
            arena.push(size)?;
        }
        Ok(if arena.size() == 0 { 0 } else { arena.size() + u64::from(alignment) })
    }
}
