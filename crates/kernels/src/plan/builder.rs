//! What every operation's builder has in common: the options `count`, `scratch` and `label`, and the methods
//! `scratch_size`, `plan`, `plan_async` and `warm_up`. A builder writes only `lay_out`, and `plan_methods!` defines
//! the rest in terms of that.

use super::lines::Axis;
use super::one_of::OneOf;
use super::planner::Planner;
use super::record::Plan;
use super::variant_list::VariantList;
use super::warm_up::WarmUpCase;
use crate::{Context, Count, Error, Slice};

/// The options that every builder has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Common<'a> {
    /// How many elements are live, or `None` for all of them.
    pub count: Option<Count<'a>>,
    /// The caller's scratch, with its length in bytes, or `None` if the plan allocates its own.
    pub scratch: Option<Slice<'a>>,
    /// The caller's name for the plan, or `None` for the operation's own.
    pub label: Option<&'a str>,
    /// Which of the builder's mutually exclusive options were given, such as those that cut its input into lines.
    pub one_of: OneOf,
}

impl Common<'_> {
    /// Returns the count of a second input, `other`, under the limit with which a warm-up imitates a shorter first one.
    pub fn limiting<'c>(&self, other: Option<Count<'c>>) -> Count<'c> {
        let most = self.count.map_or(u64::MAX, |count| count.most);
        Count { most, ..other.unwrap_or(Count::fixed(u64::MAX)) }
    }
}

/// Lays an operation out for a context: for a case of a warm-up, or else at the caller's own size and shape.
type LayOut<'a> = Box<dyn Fn(&Context, Option<WarmUpCase>) -> Result<Planner<'_>, Error> + 'a>;

/// A builder, reduced to what is needed to plan it, to warm it up or to add it to a sequence.
pub struct Recipe<'a> {
    /// The context of the builder's primitive.
    pub context: &'a Context,
    /// The builder's common options.
    pub common: Common<'a>,
    /// The builder's axis, which a warm-up varies.
    pub axis: Option<Axis>,
    /// The list of variants of the operation's crate, unless its kernel is the caller's.
    pub variants: Option<&'static VariantList>,
    /// Checks the operands and runs the jobs.
    pub jobs: LayOut<'a>,
}

/// The builder of any operation, which can be [added to a sequence](crate::Sequence::add).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the builder of an operation",
    label = "give a builder, without calling its `plan`"
)]
pub trait Operation {
    #[doc(hidden)]
    fn recipe(&self) -> Recipe<'_>;
}

impl<T: Operation> Operation for &T {
    fn recipe(&self) -> Recipe<'_> {
        T::recipe(self)
    }
}

impl<'a> Recipe<'a> {
    /// Makes the recipe of an operation that has no options in common with others, and the same kernels at any size.
    pub fn new(
        context: &'a Context,
        jobs: impl Fn(&Context) -> Result<Planner<'_>, Error> + 'a,
    ) -> Self {
        let jobs: LayOut<'a> = Box::new(move |context, _| jobs(context));
        Self { context, common: Common::default(), axis: None, variants: None, jobs }
    }

    /// Sets the caller's name for the plan.
    #[must_use]
    pub fn labelled(mut self, label: Option<&'a str>) -> Self {
        self.common.label = label;
        self
    }

    /// Lays the whole operation out for `context`, with the steps that set the counts of its output arrays.
    pub(crate) fn lay_out<'c>(
        &self,
        context: &'c Context,
        case: Option<WarmUpCase>,
    ) -> Result<Planner<'c>, Error> {
        self.common.one_of.check()?;
        let mut planner = (self.jobs)(context, case)?.labelled(self.common.label);
        planner.write_output_counts().map(|()| planner)
    }

    /// In a test, panics if `planner` has a kind of variant that shader validation would miss.
    pub(crate) fn check_variants(&self, planner: &Planner<'_>) {
        self.variants.into_iter().for_each(|variants| variants.check(planner));
    }

    /// Lays the operation out for its own context, without touching the device.
    pub fn planner(&self) -> Result<Planner<'a>, Error> {
        self.lay_out(self.context, None)
    }

    /// Lays the operation out, and finishes the plan. If a tuned kernel does not build, the operation is laid out
    /// again for the portable path.
    pub fn plan(&self) -> Result<Plan, Error> {
        let (mut planner, scratch) = (self.planner()?, self.common.scratch);
        self.check_variants(&planner);
        match planner.finish(scratch) {
            Err(error) if self.context.may_fall_back() && planner.has_unbuilt_kernel.get() => {
                let portable = Context::portable(self.context.device());
                let mut planner = self.lay_out(&portable, None)?;
                let scratch = planner.scratch_if_enough(scratch)?;
                planner.finish(scratch).inspect(|plan| warn_of_fallback(plan, &error))
            }
            finished => finished,
        }
    }
}

impl Planner<'_> {
    /// Returns `scratch` unless it is too small. A caller sizes scratch for the tuned path, so a plan that falls back
    /// to the portable one may have to allocate instead.
    pub(crate) fn scratch_if_enough<'s>(
        &self,
        scratch: Option<Slice<'s>>,
    ) -> Result<Option<Slice<'s>>, Error> {
        let needed = self.scratch_size()?;
        Ok(scratch.filter(|scratch| scratch.len() >= needed))
    }
}

/// Logs that `plan` takes the portable path because of `error`.
pub(crate) fn warn_of_fallback(plan: &Plan, error: &Error) {
    log::warn!("{} takes the portable path, as a kernel did not build: {error}", plan.label);
}

/// Calls `plan` until the device has accepted every kernel of the result. The loop ends because the cache remembers
/// each refusal, so the next call either avoids that kernel or returns the refusal as its error.
pub async fn plan_async(plan: impl Fn() -> Result<Plan, Error>) -> Result<Plan, Error> {
    loop {
        let plan = plan()?;
        if plan.is_accepted().await {
            return Ok(plan);
        }
    }
}

/// Lets a builder that has [`plan_methods!`] be added to a sequence. The arguments are the generic parameters of the
/// `impl` in brackets, and the builder's type.
#[doc(hidden)]
#[macro_export]
macro_rules! operation {
    ([$($generics:tt)*] $builder:ty) => {
        impl<$($generics)*> $crate::Operation for $builder {
            fn recipe(&self) -> $crate::internal::Recipe<'_> {
                self.own_recipe()
            }
        }
    };
}

/// Defines the methods that every builder has. The builder must be `Clone`, and have the field `common` and a
/// method `lay_out(&self, &Context) -> Result<Planner, Error>`. Its crate must have a function `variants` at its
/// root.
///
/// The arguments are the builder's lifetime, the field that holds its context and, if it has one, the field that
/// holds its `Option<Axis>`. A doc comment before the arguments continues that of `count`. It says what the count
/// means for this operation's outputs.
#[doc(hidden)]
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! plan_methods {
    ($(#[$count:meta])* $lifetime:lifetime, $($context:ident).+ $(, $($axis:ident).+)?) => {
        /// Takes only the first `count` elements of the input. The count is a number, or a `u32` on the GPU
        /// that is read on every run. It is clamped to the input's length, and zero is valid. An `Array` with a count
        /// of its own needs no such option: a number only limits it further, and a `u32` on the GPU replaces it.
        ///
        $(#[$count])*
        pub fn count(mut self, count: impl Into<$crate::Count<$lifetime>>) -> Self {
            self.common.count = Some(count.into());
            self
        }

        /// Uses the caller's memory for temporary data, instead of allocating. It must have at least
        /// [`scratch_size`](Self::scratch_size) bytes, and a slice's length is in bytes. Scratch may hold anything
        /// before a run, so any number of plans can share it.
        pub fn scratch(mut self, bytes: impl $crate::IntoSlice<$lifetime>) -> Self {
            self.common.scratch = Some($crate::internal::in_units_of(8, bytes.into_slice()));
            self
        }

        /// Names the plan in profilers and debuggers. The name goes on its buffers and its compute pass, or on its
        /// debug group when it is recorded in your own pass.
        pub fn label(mut self, label: &$lifetime str) -> Self {
            self.common.label = Some(label);
            self
        }

        /// Returns the bytes of scratch that the operation needs. This neither compiles nor allocates, so the
        /// builder's slices may be placeholders.
        ///
        /// # Errors
        /// Fails if an operand is misaligned, out of bounds or too short, lacks `STORAGE` usage, overlaps another
        /// or exceeds a limit of the device, or if the options do not go together.
        pub fn scratch_size(&self) -> Result<u64, $crate::Error> {
            self.internal_planner()?.scratch_size()
        }

        #[doc(hidden)]
        pub fn internal_planner(&self) -> Result<$crate::internal::Planner<'_>, $crate::Error> {
            self.own_recipe().planner()
        }

        /// Checks the arguments, compiles the kernels that the device does not have yet, and creates the buffers
        /// and bind groups. The plan can then be recorded any number of times.
        ///
        /// # Errors
        /// Fails if an operand is misaligned, out of bounds or too short, lacks `STORAGE` usage, overlaps another
        /// or exceeds a limit of the device; if the options do not go together; or if the device refuses the work
        /// or is out of memory.
        pub fn plan(&self) -> Result<$crate::Plan, $crate::Error> {
            self.own_recipe().plan()
        }

        /// Like [`plan`](Self::plan), but waits until a browser has compiled the kernels. If the browser refuses
        /// one, the plan takes the portable path or fails, as `plan` does on native targets.
        ///
        /// # Errors
        /// Fails wherever [`plan`](Self::plan) does, and also if the browser refuses a kernel on both paths.
        pub async fn plan_async(&self) -> Result<$crate::Plan, $crate::Error> {
            $crate::internal::plan_async(|| self.plan()).await
        }

        /// Compiles every kernel that a plan with these options needs, at any size and shape that fits these
        /// slices, so that a later `plan` does not wait for the compiler. Any thread may call this, and the kernels
        /// stay for as long as the primitive does.
        ///
        /// The slices may be placeholders, unless some of the real ones will share a buffer, which takes different
        /// kernels.
        ///
        /// # Errors
        /// Fails if an operand or an option is wrong, as in [`plan`](Self::plan), or if a kernel does not build.
        pub fn warm_up(&self) -> Result<(), $crate::Error> {
            self.own_recipe().warm_up()
        }

        fn own_recipe(&self) -> $crate::internal::Recipe<'_> {
            static VARIANTS: $crate::internal::VariantList = $crate::internal::VariantList::new(crate::variants);
            $crate::internal::Recipe {
                context: &self.$($context).+,
                common: self.common,
                axis: None$(.or(self.$($axis).+))?,
                // Only tests check the list, and it would bring every variant and naga into the npm package's pieces.
                variants: cfg!(debug_assertions).then_some(&VARIANTS),
                jobs: Box::new(|context, case| {
                    let Some(case) = case else { return self.lay_out(context) };
                    let mut builder = self.clone();
                    builder.common.count = Some(case.count(self.common.count));
                    $(builder.$($axis).+ = case.axis;)?
                    builder.lay_out(context)
                }),
            }
        }
    };
}
