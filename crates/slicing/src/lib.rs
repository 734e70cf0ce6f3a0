//! Dispatch arithmetic for GPU compute, with no graphics API in sight.
//!
//! - [`Job::slice`] cuts an input into dispatches that keep a device's limits.
//! - [`window`] finds the aligned binding around a byte range, and [`Arena`] lays ranges out.
//! - [`fold`] turns a workgroup count into a 2-D grid.
//!
//! ```
//! use upsweep_slicing::Job;
//!
//! let slicing = Job::new(1000, 256, 2).params(20, 256).slice()?;
//! assert_eq!(slicing.slices.len(), 2);
//! assert_eq!((slicing.slices[1].first, slicing.slices[1].len), (512, 488));
//! assert_eq!((slicing.uniform_stride, slicing.uniform_size), (256, 512));
//! # Ok::<(), upsweep_slicing::Error>(())
//! ```

#![no_std]

extern crate alloc;

mod grid;
mod job;
mod window;

pub use grid::{Grid, fold, workgroups};
pub use job::{Job, MAX_SLICES, Slice, Slicing};
pub use window::{Arena, Window, window};

/// Why an input cannot be covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The named parameter is zero.
    #[error("`{0}` must not be zero")]
    Zero(&'static str),
    /// The named quantity does not fit its type or its limit.
    #[error("{0} is too large")]
    Overflow(&'static str),
    /// Not even one workgroup's elements fit a binding.
    #[error("one workgroup binds {needed} bytes, but a binding holds {limit}")]
    #[non_exhaustive]
    BindingTooSmall {
        /// Bytes that one workgroup may need.
        needed: u64,
        /// The binding size limit.
        limit: u64,
    },
}

fn non_zero(value: impl Into<u64>, name: &'static str) -> Result<u64, Error> {
    Some(value.into()).filter(|&value| value > 0).ok_or(Error::Zero(name))
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
