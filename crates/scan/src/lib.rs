//! Prefix scan, reduce, compaction and expansion for wgpu.
//!
//! | To | Use |
//! |---|---|
//! | scan or reduce: whole, along an axis, by segments or by key | [`Scanner`] |
//! | scan or reduce a function of each element | [`Scanner::map`], [`Scanner::map_columns`] |
//! | find an argmin, an argmax or a bounding box | [`Extremes`] |
//! | select or partition by flags, or find runs | [`Compactor`] |
//! | select or partition by a predicate | [`Compactor::with_predicate`] |
//! | give each element a number of outputs, and find each output's owner | [`Expander`] |
//! | dispatch your own kernel for a count on the GPU | [`Dispatcher`] |
//! | scan, reduce, compact or expand a host slice in one line | [`host`], or `blocking` on native targets |
//!
//! ```
//! use upsweep_scan::{Error, Gpu, Op, Scanner};
//!
//! let gpu = Gpu::open_blocking()?;
//! let (sizes, offsets) = (gpu.upload(&[3u32, 1, 4])?, gpu.zeros::<u32>(3)?);
//! let scanner = Scanner::<u32>::new(&gpu, Op::Sum)?;
//! let plan = scanner.exclusive(&sizes).output(&offsets).plan()?;
//!
//! // Record the plan in an encoder of your own, as often as you like. `gpu.run(&plan)` is short for this.
//! let mut encoder = gpu.device().create_command_encoder(&Default::default());
//! plan.record(&mut encoder);
//! gpu.queue().submit([encoder.finish()]);
//! assert_eq!(gpu.read_blocking(&offsets)?, [0, 3, 4]);
//! # Ok::<(), Error>(())
//! ```

// `engine` runs every product, and its overview is the place to start reading. `reduce`, `scan`, `select` and `expand`
// each hold one product's builders and its own jobs. `scanner` is the entry point that `scan` and `reduce` share.
#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod catalog;
mod dispatcher;
mod engine;
mod expand;
pub mod host;
mod reduce;
mod scan;
mod scanner;
mod select;
mod tuning;
mod untyped;

#[doc(hidden)]
pub use catalog::variants;
pub use dispatcher::{Arguments, Dispatcher};
pub use engine::operator::{Number, Op};
pub use expand::builder::{Expander, Expansion};
pub use reduce::builder::Reduce;
pub use reduce::extremes::{Extremes, Extremum, Point};
pub use scan::builder::Scan;
pub use scanner::{Mapped, Scanner};
pub use select::builder::Compaction;
pub use select::compactor::{Compactor, Flags};
pub use select::filter::Filter;
pub use select::predicate::PredicateFlags;
pub use upsweep_kernels::{
    Array, Bf16, Columns, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, Input,
    IntoSlice, Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence,
    Slice, Untyped, View, requirements, wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::engine::items::Items;
    pub use crate::engine::job::{ScanJob, Tile};
    pub use crate::engine::layout::{Layout, Stored};
    pub use crate::engine::operator::Operator;
    pub use crate::engine::part::{KernelPart, Span};
    pub use crate::engine::store::Prefixes;
    pub use crate::expand::job::{ExpandJob, ExpandParams};
    pub use crate::tuning::ScanTuning;
    pub use crate::untyped::*;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
