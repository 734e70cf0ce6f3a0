//! Dispatch arithmetic for GPU compute. This crate is `no_std` and uses no graphics API.
//!
//! A device limits how many workgroups a dispatch may have, how large a binding may be, and where a binding may
//! start. These functions fit an input of any size and position into those limits:
//!
//! - [`Job::slice`] cuts an input into *slices*, each of which is one dispatch.
//! - [`window()`] finds the aligned binding that covers a byte range.
//! - [`Arena`] places several byte ranges in one buffer, each at an aligned offset.
//! - [`workgroups`] counts the workgroups for an input, and [`fold`] arranges them as a 2-D grid.
//!
//! ```
//! use upsweep_slicing::Job;
//!
//! // 1000 elements, 256 to a workgroup, and at most 2 workgroups to a dispatch. Each dispatch
//! // has 20 bytes of parameters, in a uniform buffer whose bindings are aligned to 256 bytes.
//! let slicing = Job::new(1000, 256, 2).params(20, 256).slice()?;
//! assert_eq!(slicing.slices.len(), 2);
//! assert_eq!((slicing.slices[1].first, slicing.slices[1].len), (512, 488));
//! assert_eq!((slicing.uniform_stride, slicing.uniform_size), (256, 512));
//! # Ok::<(), upsweep_slicing::Error>(())
//! ```

#![no_std]

extern crate alloc;

mod error;
mod grid;
mod job;
mod window;

pub use error::Error;
pub use grid::{Grid, fold, workgroups};
pub use job::{Job, MAX_SLICES, Slice, Slicing};
pub use window::{Arena, Window, window};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
