//! A stable radix sort for wgpu.
//!
//! A [`Sorter`] plans sorts of keys, of pairs and of records, and argsorts. A [`Gatherer`] applies an argsort's result
//! to other arrays. To sort a slice in host memory in one line, use [`host`], or `blocking` on native targets.
//!
//! This example sorts as a renderer would: the number of visible splats is on the GPU, in the arguments of a draw call,
//! and the plan is recorded in the application's own encoder.
//!
//! ```
//! use upsweep_radix_sort::{Count, Error, Gpu, Sorter};
//!
//! let gpu = Gpu::open_blocking()?;
//! let (depths, order) = (gpu.upload(&[2.0f32, 7.5, -1.0, 9.0])?, gpu.zeros::<u32>(4)?);
//! let draw_args = gpu.upload(&[6u32, 3, 0, 0])?;
//!
//! let plan = Sorter::<f32>::new(&gpu)?
//!     .argsort(&depths, &order)
//!     .descending()
//!     .count(Count::gpu(draw_args.buffer(), 4))
//!     .plan()?;
//!
//! let mut encoder = gpu.device().create_command_encoder(&Default::default());
//! plan.record(&mut encoder);
//! gpu.queue().submit([encoder.finish()]);
//! assert_eq!(gpu.read_blocking(&order)?, [1, 0, 2, 0]);
//! # Ok::<(), Error>(())
//! ```

// A sort goes from its builder in `sort` to `ordinals`, which prepares awkward keys, and then to `job`, which picks one
// of three algorithms: `local` for short lines, `onesweep` for long ones, and `buckets` for long whole inputs.

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod buckets;
mod elements;
mod gather;
mod grid;
pub mod host;
mod job;
mod key;
mod key_ranges;
mod local;
mod onesweep;
mod ordinals;
mod sort;
mod sorter;
mod tuning;
mod variants;

pub use gather::{Gather, Gatherer};
pub use key::Key;
pub use key_ranges::KeyRanges;
pub use sort::Sort;
pub use sorter::Sorter;
use upsweep_kernels::internal::{Profile, Variant};
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, IntoSlice,
    Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence, Slice,
    Untyped, requirements, wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::buckets::{BucketTuning, SampledRoute};
    pub use crate::elements::InOut;
    pub use crate::gather::{GatherJob, gatherer};
    pub use crate::job::{PlainSort, Segments, SortJob};
    pub use crate::key::{Order, OrdinalParams};
    pub use crate::key_ranges::KeyRangesJob;
    pub use crate::ordinals::{LineSort, RunSort};
    pub use crate::sorter::untyped_sorter;
    pub use crate::tuning::SortTuning;
}

/// Returns the variants that the shader checks compile.
#[doc(hidden)]
pub fn variants(profile: &Profile) -> Vec<Variant> {
    variants::variants(profile)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
