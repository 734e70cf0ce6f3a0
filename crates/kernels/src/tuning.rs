//! How a primitive keeps its tuning: a struct of choices for each [`Class`] of device. The figures
//! beside the choices are µs on an H100, from the benchmark's `--tuning`; runs differ by about 1%.

use std::any::Any;
use std::fmt;
use std::str::FromStr;

use crate::class::Class;

/// A workgroup's threads, and the one-word elements that each of them holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Shape {
    pub threads: u32,
    pub items: u32,
}

/// For tables.
pub const fn shape(threads: u32, items: u32) -> Shape {
    Shape { threads, items }
}

impl Shape {
    /// Elements in a workgroup.
    pub const fn tile(self) -> u32 {
        self.threads * self.items
    }
}

impl FromStr for Shape {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('x').map(|(threads, items)| (threads.parse(), items.parse()));
        match numbers {
            Some((Ok(threads @ 1..=1024), Ok(items @ 1..=256))) => Ok(shape(threads, items)),
            _ => {
                Err("write THREADSxITEMS, such as 256x16, with at most 1024 threads and 256 items")
            }
        }
    }
}

/// Declare one with `tuning!`.
pub trait Tuning: Any + Copy + fmt::Debug + Send + Sync {
    /// The names that [`set`](Self::set) knows.
    const FIELDS: &'static [&'static str];

    /// The choices for `class`.
    fn of(class: Class) -> Self;

    /// Parses `value` into `field`, if there is one of that name.
    fn set(&mut self, field: &str, value: &str) -> Result<(), String>;
}

/// Declares a [`Tuning`](crate::internal::Tuning), and the function that is its table. A field may
/// name the range that it must be `in`.
#[doc(hidden)]
#[macro_export]
macro_rules! tuning {
    (
        $(#[$meta:meta])*
        pub struct $name:ident from $table:path {
            $($(#[$doc:meta])* $field:ident: $ty:ident $(in $range:expr)?,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name { $($(#[$doc])* pub $field: $ty,)* }

        impl $crate::internal::Tuning for $name {
            const FIELDS: &'static [&'static str] = &[$(stringify!($field)),*];

            fn of(class: $crate::internal::Class) -> Self {
                $table(class)
            }

            fn set(&mut self, field: &str, value: &str) -> Result<(), String> {
                $(if field == stringify!($field) {
                    self.$field = value.parse::<$ty>().map_err(|error| error.to_string())?;
                    $(if !($range).contains(&self.$field) {
                        return Err(format!("keep it in {:?}", $range));
                    })?
                })*
                Ok(())
            }
        }
    };
}

crate::tuning! {
    /// What holds for every primitive.
    pub struct CommonTuning from table {
        /// Whether to keep wgpu's checks in the kernels that would go without, to measure their cost.
        shader_checks: bool,
        /// How often a tile asks for a predecessor's result before it does that work itself.
        polls: u32,
    }
}

fn table(_: Class) -> CommonTuning {
    CommonTuning {
        shader_checks: false, // 2^24: scan 74, keys 442; with checks 88 and 497
        polls: 64,            // Not swept.
    }
}
