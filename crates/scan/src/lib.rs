//! Prefix scan, reduce and compaction for wgpu.
//!
//! | To | Use |
//! |---|---|
//! | scan or reduce, whole or by segments or along an axis | [`Scanner`] |
//! | keep flagged elements, or run-length encode | [`Compactor`] |
//! | dispatch your own kernel for a count on the GPU | [`Dispatcher`] |
//! | scan a host slice in one line | [`host`], or `blocking` on native targets |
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

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod catalog;
mod columns;
mod compact;
mod dispatcher;
pub mod host;
mod items;
mod job;
mod kernel;
mod load;
mod operator;
mod reduce;
mod scan;
mod scanner;
mod stage;
mod store;
mod tuning;

#[doc(hidden)]
pub use catalog::variants;
pub use compact::{Compaction, Compactor};
pub use dispatcher::{Arguments, Dispatcher};
pub use operator::{Number, Op};
pub use reduce::Reduce;
pub use scan::Scan;
pub use scanner::Scanner;
pub use upsweep_kernels::{
    Context, Count, Error, Path, Plan, Requirements, Slice, requirements, wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::items::Items;
    pub use crate::kernel::ScanJob;
    pub use crate::load::Elements;
    pub use crate::operator::Operator;
    pub use crate::stage::{Stage, Window};
    pub use crate::store::Prefixes;
    pub use crate::tuning::ScanTuning;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
