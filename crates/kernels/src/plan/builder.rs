//! The methods that every operation's builder has.

/// Defines `count`, `scratch`, `scratch_size` and `plan` for a builder with the fields `count` and
/// `scratch` and a method `lay_out(&self) -> Result<Planner, Error>`.
#[doc(hidden)]
#[macro_export]
macro_rules! plan_methods {
    ($lifetime:lifetime) => {
        /// Takes only the first `count` elements. Nothing past them is written.
        pub fn count(self, count: impl Into<$crate::Count<$lifetime>>) -> Self {
            Self { count: Some(count.into()), ..self }
        }

        /// Uses the caller's scratch, of at least [`scratch_size`](Self::scratch_size) bytes, instead
        /// of allocating. It may hold anything before a run, so any number of plans can share it.
        pub fn scratch(self, bytes: $crate::Slice<$lifetime>) -> Self {
            Self { scratch: Some(bytes), ..self }
        }

        /// The bytes of scratch that the operation needs. It neither compiles nor allocates.
        ///
        /// # Errors
        /// Those of [`plan`](Self::plan) that concern the arguments.
        pub fn scratch_size(&self) -> Result<u64, $crate::Error> {
            self.lay_out()?.scratch_size()
        }

        /// Checks the arguments, compiles on first use, allocates and binds.
        ///
        /// # Errors
        /// An argument that lacks `STORAGE` usage, is misaligned, out of bounds or too short, overlaps
        /// another or passes a device limit; options that do not go together; or a device fault.
        pub fn plan(&self) -> Result<$crate::Plan, $crate::Error> {
            self.lay_out()?.finish(self.scratch)
        }
    };
}
