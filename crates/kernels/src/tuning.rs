//! How a primitive declares its tuning: the tile sizes, thresholds and switches that suit each `Class` of device.
//!
//! A primitive declares a struct with `tuning!`, and writes a function that returns its values for a class.
//! Planning gets them from `Profile::tuning`. Fields can also be set by name, which is how the benchmark's
//! `--tuning` tries other values.

use std::any::Any;
use std::fmt;
use std::str::FromStr;

use crate::class::Class;

/// The shape of a tile, which is the part of the input that one workgroup holds at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The number of threads in a workgroup.
    pub threads: u32,
    /// The number of one-word elements that each thread holds.
    pub items: u32,
}

/// Makes a [`Shape`]. The short form keeps tuning tables readable.
pub const fn shape(threads: u32, items: u32) -> Shape {
    Shape { threads, items }
}

impl Shape {
    /// The number of elements in a tile.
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

/// A struct of settings whose values depend on the device's [`Class`]. Declare one with `tuning!`.
pub trait Tuning: Any + Copy + fmt::Debug + Send + Sync {
    /// The names of the fields, which [`set`](Self::set) accepts.
    const FIELDS: &'static [&'static str];

    /// Returns the settings for `class`.
    fn of(class: Class) -> Self;

    /// Parses `value` into the field called `field`, and does nothing if there is no such field. Fails if the value
    /// does not parse, or lies outside the field's range.
    fn set(&mut self, field: &str, value: &str) -> Result<(), String>;
}

/// Declares a struct that implements [`Tuning`](crate::internal::Tuning). `from` names the function that returns
/// its values for a class. `in` after a field gives the range that `set` allows it.
///
/// ```text
/// tuning! {
///     /// The tuning of an operation.
///     pub struct MyTuning from table {
///         /// The shape of a tile.
///         shape: Shape,
///         /// How many tiles one workgroup takes.
///         tiles: u32 in 1..=64,
///     }
/// }
/// ```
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
    /// The settings that apply to every primitive.
    pub struct CommonTuning from table {
        /// Whether even the kernels that ask to be unchecked keep wgpu's runtime checks. Turn it on to measure what
        /// the checks cost.
        shader_checks: bool,
        /// How many times a workgroup polls for an earlier tile's result before it takes the fallback, and computes
        /// that result itself.
        polls: u32,
    }
}

fn table(_: Class) -> CommonTuning {
    CommonTuning {
        // On an H100 the checks make a kernel take 10 to 20% longer.
        shader_checks: false,
        // Any bound gives the right result. This one has not been tuned.
        polls: 64,
    }
}
