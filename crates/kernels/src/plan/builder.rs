//! The methods that every operation's builder has.

use super::{Listing, OneOf, Plan, Planner};
use crate::{Context, Count, Error, Slice};

/// The options that every builder has.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Common<'a> {
    pub count: Option<Count<'a>>,
    pub scratch: Option<Slice<'a>>,
    pub label: Option<&'a str>,
    /// The builder's options that exclude each other, such as those that cut its input into lines.
    pub one_of: OneOf,
}

/// Finishes what `lay_out` lays out for `context`. If a tuned kernel does not build, it lays the
/// operation out again for the portable path.
pub fn plan(
    context: &Context,
    scratch: Option<Slice<'_>>,
    listing: &Listing,
    lay_out: impl Fn(&Context) -> Result<Planner<'_>, Error>,
) -> Result<Plan, Error> {
    let mut planner = lay_out(context)?;
    listing.check(&planner);
    match planner.finish(scratch) {
        Err(error) if context.may_fall_back() && planner.has_unbuilt_kernel.get() => {
            let portable = Context::portable(context.device());
            let mut planner = lay_out(&portable)?;
            // The caller measured the scratch for the tuned path.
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

/// Calls `plan` until the device has taken every kernel of the result. Each refusal is kept, so the next
/// call either goes without that kernel or returns the refusal.
pub async fn plan_async(plan: impl Fn() -> Result<Plan, Error>) -> Result<Plan, Error> {
    loop {
        let plan = plan()?;
        if plan.is_accepted().await {
            return Ok(plan);
        }
    }
}

/// Defines what every builder has, for one with the field `common` and a method
/// `lay_out(&self, &Context) -> Result<Planner, Error>`. The second argument is the field that holds its
/// context, and a third the one that holds its `Option<Axis>`. Its crate lists its `variants`.
///
/// A doc comment before the arguments continues that of `count`. It says what the count means for this
/// operation's outputs.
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

        /// Uses the caller's scratch, of at least [`scratch_size`](Self::scratch_size) bytes, instead
        /// of allocating. It may hold anything before a run, so any number of plans can share it.
        pub fn scratch(mut self, bytes: $crate::Slice<$lifetime>) -> Self {
            self.common.scratch = Some(bytes);
            self
        }

        /// Names its pass, or its group within the caller's, and its buffers in profilers and debuggers.
        pub fn label(mut self, label: &$lifetime str) -> Self {
            self.common.label = Some(label);
            self
        }

        /// The bytes of scratch that the operation needs. It neither compiles nor allocates, so its
        /// slices may be placeholders.
        ///
        /// # Errors
        /// Those of [`plan`](Self::plan) that concern the arguments.
        pub fn scratch_size(&self) -> Result<u64, $crate::Error> {
            self.internal_planner()?.scratch_size()
        }

        #[doc(hidden)]
        pub fn internal_planner(&self) -> Result<$crate::internal::Planner<'_>, $crate::Error> {
            self.common.one_of.check()?;
            Ok(self.lay_out(&self.$($context).+)?.labelled(self.common.label))
        }

        /// Checks the arguments, compiles on first use, allocates and binds.
        ///
        /// # Errors
        /// An argument that lacks `STORAGE` usage, is misaligned, out of bounds or too short, overlaps
        /// another or passes a device limit; options that do not go together; or a device fault.
        pub fn plan(&self) -> Result<$crate::Plan, $crate::Error> {
            static LISTING: $crate::internal::Listing = $crate::internal::Listing::new(crate::variants);
            self.common.one_of.check()?;
            $crate::internal::plan(&self.$($context).+, self.common.scratch, &LISTING, |context| {
                Ok(self.lay_out(context)?.labelled(self.common.label))
            })
        }

        /// Like [`plan`](Self::plan), but waits until a browser has compiled the kernels. If it refuses one, the
        /// plan takes the portable path or fails, as `plan` does on native targets.
        ///
        /// # Errors
        /// The errors of [`plan`](Self::plan), and a kernel that the browser refuses on both paths.
        pub async fn plan_async(&self) -> Result<$crate::Plan, $crate::Error> {
            $crate::internal::plan_async(|| self.plan()).await
        }

        /// Compiles every kernel that a plan with these options needs, at any size and shape that fits these
        /// slices. They may be placeholders, unless some of the real ones will share a buffer. Any thread may
        /// call it, and the kernels stay for as long as the primitive does.
        ///
        /// # Errors
        /// Those of [`plan`](Self::plan).
        pub fn warm_up(&self) -> Result<(), $crate::Error> {
            self.common.one_of.check()?;
            let axis = None$(.or(self.$($axis).+))?;
            $crate::internal::warm_up(&self.$($context).+, self.common.scratch, axis, &|context, trial| {
                let mut builder = self.clone();
                if let Some(trial) = trial {
                    builder.common.count = Some(trial.count(self.common.count));
                    $(builder.$($axis).+ = trial.axis;)?
                }
                builder.lay_out(context)
            })
        }
    };
}
