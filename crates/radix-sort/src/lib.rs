//! Stable radix sort for wgpu.
//!
//! A [`Sorter`] plans sorts of keys, pairs and records, argsorts, and the steps that follow them.
//! [`host`], and `blocking` on native targets, sort a host slice in one line.
//!
//! ```
//! use upsweep_radix_sort::{Count, Slice, Sorter};
//! # let gpu = upsweep_testkit::tuned();
//! # let (device, queue) = (&gpu.device, &gpu.queue);
//! # let (depths, order) = (gpu.buffer(&[2.0f32, 7.5, -1.0, 9.0]), gpu.buffer(&[0u32; 4]));
//! # let draw_args = gpu.buffer(&[6u32, 3, 0, 0]);
//! # let mut encoder = device.create_command_encoder(&Default::default());
//!
//! let sorter = Sorter::<f32>::new(device)?;
//! let plan = sorter
//!     .argsort(Slice::new(&depths, 4), Slice::new(&order, 4))
//!     .descending()
//!     .count(Count::gpu(&draw_args, 4))
//!     .plan()?;
//! plan.record(&mut encoder);
//! # queue.submit([encoder.finish()]);
//! # assert_eq!(gpu.read::<u32>(&order), [1, 0, 2, 0]);
//! # Ok::<(), upsweep_radix_sort::Error>(())
//! ```

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod buckets;
mod forced;
mod gather;
mod grid;
pub mod host;
mod indirect;
mod job;
mod kernel;
mod key;
mod key_ranges;
mod local;
mod onesweep;
mod pass;
mod sort;
mod sorter;
mod tuning;
mod variants;

pub use gather::Gather;
pub use key::Key;
pub use key_ranges::KeyRanges;
pub use sort::Sort;
pub use sorter::Sorter;
use upsweep_kernels::internal::{Profile, Variant};
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, Error, F16, Gpu, Path, Plan, Requirements, Slice, requirements,
    wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::forced::SampledRoute;
    pub use crate::gather::GatherJob;
    pub use crate::job::{Segments, SortJob};
    pub use crate::key::{Order, OrdinalParams};
    pub use crate::key_ranges::KeyRangesJob;
    pub use crate::pass::Route;
    pub use crate::sorter::sorter;
    pub use crate::tuning::SortTuning;
}

/// The variants that validation sees.
#[doc(hidden)]
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let others = [gather::variant(3), key_ranges::variant(1), key_ranges::variant(2)];
    variants::variants(profile).into_iter().chain(others).collect()
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
