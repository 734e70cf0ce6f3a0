//! Prefix scan, reduce, compaction and expansion for wgpu.
//!
//! | To | Use |
//! |---|---|
//! | scan or reduce: whole, along an axis, by segments or by key | [`Scanner`] |
//! | do that to a function of each element | [`Scanner::map`] |
//! | find an argmin, an argmax or a bounding box | [`Extremes`] |
//! | select or partition by flags, or find runs | [`Compactor`] |
//! | select or partition by a predicate | [`Compactor::with_predicate`] |
//! | turn counts into each output's owner | [`Expander`] |
//! | dispatch your own kernel for a count on the GPU | [`Dispatcher`] |
//! | do any of that to a host slice in one line | [`host`], or `blocking` on native targets |
//!
//! ```
//! use upsweep_scan::{Op, Scanner, Slice};
//! # let gpu = upsweep_testkit::tuned();
//! # let (device, queue) = (&gpu.device, &gpu.queue);
//! # let (sizes, offsets) = (gpu.buffer(&[3u32, 1, 4]), gpu.buffer(&[0u32; 3]));
//! # let mut encoder = device.create_command_encoder(&Default::default());
//!
//! let scanner = Scanner::<u32>::new(device, Op::Sum)?;
//! let plan = scanner.exclusive(Slice::new(&sizes, 3)).output(Slice::new(&offsets, 3)).plan()?;
//! plan.record(&mut encoder);
//! # queue.submit([encoder.finish()]);
//! # assert_eq!(gpu.read::<u32>(&offsets), [0, 3, 4]);
//! # Ok::<(), upsweep_scan::Error>(())
//! ```

mod array;
mod axes;
#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod catalog;
mod columns;
mod compaction;
mod compactor;
mod dispatcher;
mod element;
mod expand;
mod extremes;
mod filter;
mod grouping;
pub mod host;
mod items;
mod job;
mod keep;
mod kernel;
mod lines;
mod load;
mod mapped;
mod operator;
mod options;
mod outcome;
mod reduce;
mod scan;
mod scanner;
mod segments;
mod shape;
mod single_pass;
mod stage;
mod store;
mod total;
mod tuning;
mod untyped;

#[doc(hidden)]
pub use catalog::variants;
pub use compaction::Compaction;
pub use compactor::Compactor;
pub use dispatcher::{Arguments, Dispatcher};
pub use expand::{Expander, Expansion};
pub use extremes::{Extremes, Extremum, Point};
pub use filter::Filter;
pub use mapped::Mapped;
pub use operator::{Number, Op};
pub use reduce::Reduce;
pub use scan::Scan;
pub use scanner::Scanner;
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, Error, F16, Gpu, Path, Plan, Requirements, Slice, requirements,
    wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::array::{Array, Layout};
    pub use crate::items::Items;
    pub use crate::kernel::{ScanJob, Tile};
    pub use crate::operator::Operator;
    pub use crate::stage::{Stage, Window};
    pub use crate::store::Prefixes;
    pub use crate::tuning::ScanTuning;
    pub use crate::untyped::*;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
