//! `Sequence`: one plan made of many operations.
//!
//! 1. `add` lays each operation out at once, exactly as if it were planned alone, and keeps the layout. So a sequence
//!    borrows nothing, and a mistake is reported by the call that makes it. The sequence's own arrays are only names at
//!    this point. Their counts are tracked on the host, as described in `plan/counts.rs`.
//! 2. `plan` adds the steps that report an overflow (`overflow.rs`), and makes a blueprint of each layout
//!    (`finish.rs`).
//! 3. The blueprints are joined into one (`join.rs`), in which arrays and scratch share buffers where they can.
//! 4. All the kernels are compiled in parallel, and the joined blueprint is bound like any other.

mod finish;
mod join;
pub(crate) mod overflow;

use std::any::type_name;
use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex};

pub use join::join;
pub use overflow::Overflow;

use crate::error::within_limit;
use crate::plan::{
    Blueprint, Layout, Planner, Recipe, compile_ahead, kernels_of_every_layout, plan_async,
    warn_of_fallback,
};
use crate::shader::{Cached, Kernel, Variant};
use crate::slice::{Buffer, Temporary, TrackedCount, Word, in_units_of, length};
use crate::threads::lock;
use crate::{Array, Context, Error, IntoSlice, Operand, Operation, Plan};

/// Makes one [`Plan`] of many operations and [kernels of your own](crate::Kernel), which run in order in one compute
/// pass.
///
/// The sequence owns the arrays between its steps. Arrays and scratch that are not needed at the same time share
/// memory, and all kernels are compiled in parallel. The guide's first chapter has a whole job as an example.
///
/// ```
/// use upsweep_kernels::{Error, Gpu, Kernel, Sequence};
///
/// let gpu = Gpu::open_blocking()?;
/// let square = Kernel::new(&gpu, "
///     @group(0) @binding(0) var<storage, read> input: array<u32>;
///     @group(0) @binding(1) var<storage, read_write> output: array<u32>;
///     @compute @workgroup_size(64)
///     fn square(@builtin(global_invocation_id) id: vec3u) {
///         if id.x < arrayLength(&input) { output[id.x] = input[id.x] * input[id.x]; }
///     }", "square")?;
/// let (numbers, powers) = (gpu.upload(&[1u32, 2, 3])?, gpu.zeros::<u32>(3)?);
///
/// let mut job = Sequence::new(&gpu);
/// let squares = job.array::<u32>(3);
/// job.add(square.threads(3).bind("input", &numbers).output("output", &squares))?;
/// job.add(square.threads(3).bind("input", &squares).output("output", &powers))?;
/// gpu.run(&job.plan()?);
/// assert_eq!(gpu.read_blocking(&powers)?, [1, 16, 81]);
/// # Ok::<(), Error>(())
/// ```
pub struct Sequence {
    context: Context,
    label: String,
    stages: Vec<Stage>,
    /// The number of steps that the caller has added.
    steps: u32,
    /// The memory of the sequence's own arrays and of their counts.
    memory: HashSet<Temporary>,
    /// The part of `memory` that some step has written.
    written: HashSet<Temporary>,
    /// The counts of the sequence's own arrays.
    counts: Vec<Arc<Mutex<TrackedCount>>>,
    scratch: Option<Array<u8>>,
    status: Option<Array<Overflow>>,
    /// Set while [`Sequence::warm_up`] describes the sequence.
    warm_up: Option<WarmUp>,
}

/// The layout of one of the caller's steps, or of bookkeeping that belongs to one.
#[derive(Clone)]
struct Stage {
    /// The number and the label of the caller's step, for errors.
    step: u32,
    label: String,
    /// The context of the step's primitive, and the layout for it.
    first: (Context, Layout),
    /// The context and the layout for the portable path, in case a tuned kernel does not build.
    fallback: Option<(Context, Layout)>,
    /// The scratch that was given to the step's builder.
    scratch: Option<Array<u8>>,
}

/// The state of a warm-up, in which each step that is added is searched for its kernels.
struct WarmUp {
    /// The context to search with in place of each step's own, after a tuned kernel has failed.
    portable: Option<Context>,
    kernels: Vec<Cached>,
}

impl Stage {
    fn blame(&self, error: Error) -> Error {
        Error::Step { step: self.step, label: self.label.clone(), error: Box::new(error) }
    }

    /// Makes a stage for bookkeeping that belongs to the same step as this one.
    fn beside(&self, planner: Planner<'_>) -> Self {
        let first = (planner.context.clone(), planner.layout);
        Self { step: self.step, label: self.label.clone(), first, fallback: None, scratch: None }
    }

    fn layouts(&mut self) -> impl Iterator<Item = &mut Layout> {
        [&mut self.first].into_iter().chain(&mut self.fallback).map(|it| &mut it.1)
    }
}

impl Sequence {
    /// Starts an empty sequence. `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    pub fn new(context: impl Into<Context>) -> Self {
        Self {
            context: context.into(),
            label: "upsweep sequence".into(),
            stages: Vec::new(),
            steps: 0,
            memory: HashSet::new(),
            written: HashSet::new(),
            counts: Vec::new(),
            scratch: None,
            status: None,
            warm_up: None,
        }
    }

    /// Makes an array with room for `len` elements, which exists only while the plan runs. Only this sequence's steps
    /// can use it, and it holds garbage until one of them writes it. Its count is set by the latest step that did.
    pub fn array<T: 'static>(&mut self, len: impl TryInto<u64>) -> Array<T> {
        let len = length(len);
        let size = len.saturating_mul(size_of::<T>() as u64).checked_next_multiple_of(4);
        let (array, memory, count) = Array::temporary(len, size.unwrap_or(u64::MAX - 1));
        self.memory.insert(memory);
        self.counts.push(count);
        array
    }

    /// Adds a step that sets all the bytes of `array` to zero, for a later step that adds to it. All its elements then
    /// are live.
    ///
    /// # Errors
    /// Fails wherever [`add`](Self::add) does.
    pub fn fill_with_zeros<T: Copy>(&mut self, array: &Array<T>) -> Result<u32, Error> {
        let context = self.context.clone();
        let recipe =
            Recipe::new(&context, |it| Planner::of_zeros(it, array.into_slice(), size_of::<T>()));
        self.add_recipe(&recipe, "fill_with_zeros")
    }

    /// Adds an operation as the next step, and returns the step's number, counted from 0. Give the builder with its
    /// options, in place of calling its `plan`.
    ///
    /// # Errors
    /// Fails with an [`Error::Step`] that names the step, and leaves the sequence as it was, if an operand or an option
    /// is wrong, or if the step reads one of the sequence's arrays that no earlier step has written.
    pub fn add<O: Operation>(&mut self, operation: O) -> Result<u32, Error> {
        let builder = type_name::<O>().split('<').next().and_then(|it| it.rsplit("::").next());
        self.add_recipe(&operation.recipe(), builder.unwrap_or_default())
    }

    fn add_recipe(&mut self, recipe: &Recipe<'_>, name: &str) -> Result<u32, Error> {
        let (step, label) = (self.steps, recipe.common.label.unwrap_or(name).to_owned());
        let stages = self.stages_of(recipe, &label);
        let stages = stages.map_err(|error| Error::Step { step, label, error: Box::new(error) })?;
        for stage in stages {
            let layout = &stage.first.1;
            for (count, live) in &layout.counts.tracked {
                *lock(count) = TrackedCount::new(live.clone());
            }
            for operand in layout.operands.iter().filter(|it| it.written) {
                if let Buffer::Temporary(memory) = operand.buffer {
                    self.memory.insert(memory);
                    self.written.insert(memory);
                }
            }
            self.stages.push(stage);
        }
        self.steps += 1;
        Ok(step)
    }

    /// Lays out and checks the next step, without changing the sequence. The step's own stage comes last.
    fn stages_of(&mut self, recipe: &Recipe<'_>, label: &str) -> Result<Vec<Stage>, Error> {
        let caches = [recipe.context, &self.context].map(|it| it.cache.as_ref().map(Arc::as_ptr));
        if caches[0] != caches[1] {
            let reason = "it was made for another device: use the sequence's".into();
            return Err(Error::InvalidArgument { argument: "operation", reason });
        }
        let spare_word = Some(Word::temporary());
        let in_sequence =
            |context: &Context| Context { spare_word: spare_word.clone(), ..context.clone() };
        let context = in_sequence(recipe.context);
        let planner = recipe.lay_out(&context, None)?;
        recipe.check_variants(&planner);
        self.check_memory(&planner)?;

        if let Some(WarmUp { portable, kernels }) = &mut self.warm_up {
            let scratch = recipe.common.scratch.or(self.scratch.as_ref().map(Array::slice));
            let context = in_sequence(portable.as_ref().unwrap_or(recipe.context));
            kernels.extend(kernels_of_every_layout(&context, scratch, recipe)?);
        }
        // The builder will be gone by the time that a kernel fails, so the portable layout is made now.
        let may_fall_back = context.may_fall_back() && context.cache.is_some();
        let fallback = may_fall_back.then(|| in_sequence(&Context::portable(context.device())));
        let fallback = fallback.and_then(|context| {
            let layout = recipe.lay_out(&context, None).ok()?.layout;
            Some((context, layout))
        });
        let stage = Stage {
            step: self.steps,
            label: label.into(),
            first: (context.clone(), planner.layout),
            fallback,
            scratch: recipe.common.scratch.map(Array::wrap),
        };

        // An array that shares a count which this step overwrites must first get a copy of it.
        let (layout, mut stages) = (&stage.first.1, Vec::new());
        for count in &self.counts {
            let word = lock(count).live.word.clone();
            let is_replaced = layout.counts.tracked.iter().any(|it| Arc::ptr_eq(&it.0, count));
            if !is_replaced
                && word.is_some_and(|word| layout.operands.iter().any(|it| it.overwrites(&word)))
            {
                let mut planner = Planner::new(&self.context, "upsweep count");
                planner.detach_count(count)?;
                stages.push(stage.beside(planner));
            }
        }
        stages.push(stage);
        Ok(stages)
    }

    /// Fails if a step uses another sequence's arrays, or one of this sequence's that is too large or holds garbage.
    fn check_memory(&self, planner: &Planner<'_>) -> Result<(), Error> {
        let new_words = self.counts.iter().map(|it| lock(it).next_word.clone());
        let new_words = Vec::from_iter(new_words.chain(planner.context.spare_word.clone()));
        planner.refuse_temporaries(|memory| {
            self.memory.contains(&memory)
                || new_words.iter().any(|it| it.buffer == Buffer::Temporary(memory))
        })?;
        for operand in &planner.layout.operands {
            let (argument, Buffer::Temporary(memory)) = (operand.name, &operand.buffer) else {
                continue;
            };
            let most = self.context.profile.limits.max_buffer_size;
            within_limit(argument, "max_buffer_size", memory.size, most)?;
            if operand.read && operand.size > 0 && !self.written.contains(memory) {
                let reason = "no earlier step writes this array, so it holds garbage: \
                              write it first, or call `fill_with_zeros`";
                return Err(Error::InvalidArgument { argument, reason: reason.into() });
            }
        }
        Ok(())
    }

    /// Names the plan in profilers and debuggers.
    pub fn label(&mut self, label: &str) -> &mut Self {
        self.label = label.into();
        self
    }

    /// Has every run write an [`Overflow`] to `status`, which tells whether the results of any step did not fit its
    /// output. That takes one more small dispatch for each step whose output could be too short.
    pub fn status<'a>(&mut self, status: impl Operand<'a, Overflow>) -> &mut Self {
        self.status = Some(Array::keeping_count(status.into_slice()));
        self
    }

    /// Uses the caller's memory for the scratch of all the steps, instead of allocating. It must have at least
    /// [`scratch_size`](Self::scratch_size) bytes, and a slice's length is in bytes. The sequence's arrays stay in the
    /// plan's own memory.
    pub fn scratch<'a>(&mut self, bytes: impl IntoSlice<'a>) -> &mut Self {
        self.scratch = Some(Array::wrap(in_units_of(8, bytes.into_slice())));
        self
    }

    /// Returns the bytes of scratch that the most demanding step needs. This neither compiles nor allocates.
    ///
    /// # Errors
    /// Fails if the size does not fit 64 bits.
    pub fn scratch_size(&self) -> Result<u64, Error> {
        let stages = self.stages.iter().filter(|stage| stage.scratch.is_none());
        let mut sizes = stages
            .map(|Stage { first, .. }| Planner::resume(&first.0, first.1.clone()).scratch_size());
        sizes.try_fold(0, |most, size| Ok(size?.max(most)))
    }

    /// Returns the bytes that the plan will allocate for the sequence's arrays and for scratch, after sharing. This
    /// allocates nothing.
    ///
    /// # Errors
    /// Fails wherever [`plan`](Self::plan) does, except for what only the device can tell.
    pub fn memory_size(&self) -> Result<u64, Error> {
        let blueprint = self.internal_blueprint(|variant| self.context.cache().kernel(variant))?;
        Ok(blueprint.own.iter().filter(|it| it.is_scratch).map(|it| it.size).sum())
    }

    /// Makes the blueprint of the whole sequence, with the kernels that `kernel_of` looks up.
    #[doc(hidden)]
    pub fn internal_blueprint<P>(
        &self,
        kernel_of: impl Fn(&Variant) -> Result<Arc<Kernel<P>>, Error>,
    ) -> Result<Blueprint<P>, Error> {
        let stages = self.final_stages()?;
        let blueprints = stages.iter().map(|stage| {
            self.ended(stage, false)
                .and_then(|it| it.blueprint(&kernel_of))
                .map_err(|it| stage.blame(it))
        });
        Ok(join(self.label.clone(), blueprints.collect::<Result<_, _>>()?))
    }

    /// Compiles the kernels of all the steps in parallel, and creates the buffers and bind groups. The plan can then be
    /// recorded any number of times.
    ///
    /// # Errors
    /// Fails with an [`Error::Step`] if a step has a placeholder, if the scratch is too small for it or overlaps one of
    /// its operands, or if the device refuses one of its kernels. Also fails if the device is out of memory.
    pub fn plan(&self) -> Result<Plan, Error> {
        let stages = self.final_stages()?;
        let mut has_unbuilt_kernel = false;
        match self.finish(&stages, false, &mut has_unbuilt_kernel) {
            Err(error) if has_unbuilt_kernel && stages.iter().any(|it| it.fallback.is_some()) => {
                self.finish(&stages, true, &mut false)
                    .inspect(|plan| warn_of_fallback(plan, &error))
            }
            finished => finished,
        }
    }

    /// Like [`plan`](Self::plan), but waits until a browser has compiled the kernels. If the browser refuses one, the
    /// plan takes the portable path or fails, as `plan` does on native targets.
    ///
    /// # Errors
    /// Fails wherever [`plan`](Self::plan) does, and also if the browser refuses a kernel on both paths.
    pub async fn plan_async(&self) -> Result<Plan, Error> {
        plan_async(|| self.plan()).await
    }

    /// Compiles, all in parallel, every kernel of the sequence that `describe` builds: at the sizes of its arrays, and
    /// at any smaller ones. A later [`plan`](Self::plan) then does not wait for the compiler. Any thread may call this,
    /// and the arrays may wrap placeholders. `describe` is called more than once, each time with an empty sequence.
    ///
    /// # Errors
    /// Fails if `describe` does, or if a kernel does not build.
    pub fn warm_up(
        context: impl Into<Context>,
        describe: impl Fn(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let context = context.into();
        // The scratch affects each step's kernels, but is usually given after the last step. So this finds it first.
        let mut first = Self::new(&context);
        describe(&mut first)?;
        compile_ahead(&context, |chosen| {
            let portable = (chosen.path() != context.path()).then(|| chosen.clone());
            let warm_up = Some(WarmUp { portable, kernels: Vec::new() });
            let mut sequence =
                Self { warm_up, scratch: first.scratch.clone(), ..Self::new(chosen) };
            describe(&mut sequence)?;
            let bookkeeping = [
                crate::plan::derive_count_variant(),
                overflow::variant(),
                crate::plan::fill_variant(),
            ];
            let bookkeeping =
                bookkeeping.map(|it| chosen.cache().kernel(&it.in_dialect_of(&chosen.profile)));
            sequence
                .warm_up
                .into_iter()
                .flat_map(|it| it.kernels)
                .map(Ok)
                .chain(bookkeeping)
                .collect()
        })
    }
}

impl fmt::Debug for Sequence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Sequence");
        fields.field("label", &self.label).field("steps", &self.steps).finish_non_exhaustive()
    }
}
