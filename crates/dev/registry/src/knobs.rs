//! A primitive's tuning, by the names of its fields.

use upsweep_kernels::Context;
use upsweep_kernels::internal::{Class, Tuning, profile_of, with_tuning};

/// The same for every type of tuning.
pub struct Knobs {
    /// The names.
    pub fields: &'static [&'static str],
    /// Whether a field can take a value.
    pub check: fn(&str, &str) -> Result<(), String>,
    /// A context in which it has that value, if so.
    pub turn: fn(&Context, &str, &str) -> Context,
    /// A context's tuning, as Rust.
    pub show: fn(&Context) -> String,
}

impl Knobs {
    pub(crate) const fn of<T: Tuning>() -> Self {
        Self {
            fields: T::FIELDS,
            check: |field, value| T::of(Class::Portable).set(field, value),
            turn: |context, field, value| {
                with_tuning(context, |it: &mut T| _ = it.set(field, value))
            },
            show: |context| format!("{:?}", profile_of(context).tuning::<T>()),
        }
    }
}
