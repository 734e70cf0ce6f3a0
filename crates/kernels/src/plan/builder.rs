//! What every operation's builder has in common: the options `count`, `scratch` and `label`, and the methods
//! `scratch_size`, `plan`, `plan_async` and `warm_up`. A builder writes only `lay_out`, and `plan_methods!` defines
//! the rest in terms of that.

use super::one_of::OneOf;
use super::planner::Planner;
use super::record::Plan;
use super::variant_list::VariantList;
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

/// Lays an operation out with `lay_out`, and finishes the plan. If a tuned kernel does not build, the operation is
/// laid out again for the portable path. `variants` is the list of the operation's crate.
pub fn plan(
    context: &Context,
    scratch: Option<Slice<'_>>,
    variants: &VariantList,
    lay_out: impl Fn(&Context) -> Result<Planner<'_>, Error>,
) -> Result<Plan, Error> {
    let mut planner = lay_out(context)?;
    variants.check(&planner);
    match planner.finish(scratch) {
        Err(error) if context.may_fall_back() && planner.has_unbuilt_kernel.get() => {
            let portable = Context::portable(context.device());
            let mut planner = lay_out(&portable)?;
            // The caller sized the scratch for the tuned path. If it is too small for this one, allocate instead.
            let needed = planner.scratch_size()?;
            let plan = planner.finish(scratch.filter(|scratch| scratch.len() >= needed))?;
            log::warn!(
                "{} takes the portable path, as a kernel did not build: {error}",
                plan.label
            );
            Ok(plan)
        }
        finished => finished,
    }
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
        /// that is read on every run. It is clamped to the input's length, and zero is valid.
        ///
        $(#[$count])*
        pub fn count(mut self, count: impl Into<$crate::Count<$lifetime>>) -> Self {
            self.common.count = Some(count.into());
            self
        }

        /// Uses the caller's memory for temporary data, instead of allocating. The slice's length is in bytes, and
        /// must be at least [`scratch_size`](Self::scratch_size). Scratch may hold anything before a run, so any
        /// number of plans can share it.
        pub fn scratch(mut self, bytes: $crate::Slice<$lifetime>) -> Self {
            self.common.scratch = Some(bytes);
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
            self.common.one_of.check()?;
            Ok(self.lay_out(&self.$($context).+)?.labelled(self.common.label))
        }

        /// Checks the arguments, compiles the kernels that the device does not have yet, and creates the buffers
        /// and bind groups. The plan can then be recorded any number of times.
        ///
        /// # Errors
        /// Fails if an operand is misaligned, out of bounds or too short, lacks `STORAGE` usage, overlaps another
        /// or exceeds a limit of the device; if the options do not go together; or if the device refuses the work
        /// or is out of memory.
        pub fn plan(&self) -> Result<$crate::Plan, $crate::Error> {
            static VARIANTS: $crate::internal::VariantList = $crate::internal::VariantList::new(crate::variants);
            self.common.one_of.check()?;
            $crate::internal::plan(&self.$($context).+, self.common.scratch, &VARIANTS, |context| {
                Ok(self.lay_out(context)?.labelled(self.common.label))
            })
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
            self.common.one_of.check()?;
            let axis = None$(.or(self.$($axis).+))?;
            $crate::internal::warm_up(&self.$($context).+, self.common.scratch, axis, &|context, case| {
                let mut builder = self.clone();
                if let Some(case) = case {
                    builder.common.count = Some(case.count(self.common.count));
                    $(builder.$($axis).+ = case.axis;)?
                }
                builder.lay_out(context)
            })
        }
    };
}
