//! Lets the benchmark read and change a primitive's tuning by the names of its fields, for `--tuning` and `--tune`.

use upsweep_kernels::Context;
use upsweep_kernels::internal::{Class, Tuning, profile_of, with_tuning};

/// Functions that work on one primitive's tuning. They hide its type, so that all tunings fit in one list.
pub struct Knobs {
    /// The names of the tuning's fields.
    pub fields: &'static [&'static str],
    /// Checks that a field, given by its name, can take a value, given as text.
    pub check: fn(&str, &str) -> Result<(), String>,
    /// Returns a copy of the context in which the field has that value. A value that fails `check` changes nothing.
    pub set: fn(&Context, &str, &str) -> Context,
    /// Formats the context's tuning as Rust.
    pub show: fn(&Context) -> String,
}

impl Knobs {
    pub(crate) const fn of<T: Tuning>() -> Self {
        Self {
            fields: T::FIELDS,
            check: |field, value| T::of(Class::Portable).set(field, value),
            set: |context, field, value| {
                with_tuning(context, |it: &mut T| _ = it.set(field, value))
            },
            show: |context| format!("{:?}", profile_of(context).tuning::<T>()),
        }
    }
}
