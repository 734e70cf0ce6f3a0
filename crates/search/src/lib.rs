//! Binary search and stable merge for wgpu.
//!
//! A [`Searcher`] finds the lower or upper bounds of many probes in sorted keys, and a [`Merger`] merges two sorted
//! arrays of keys or of pairs. The functions in [`host`], and in `blocking` on native targets, do the same to host
//! slices in one line.
//!
//! ```
//! use upsweep_search::{Error, Gpu, Searcher};
//!
//! let gpu = Gpu::open_blocking()?;
//! let (times, events) = (gpu.upload(&[0.0f32, 1.0, 2.0])?, gpu.upload(&[1.0f32, 7.0])?);
//! let places = gpu.zeros::<u32>(2)?;
//!
//! let searcher = Searcher::<f32>::new(&gpu)?;
//! let plan = searcher.lower_bounds(&times, &events, &places).plan()?;
//! gpu.run(&plan); // Or `plan.record(&mut encoder)`, with an encoder of your own.
//! assert_eq!(gpu.read_blocking(&places)?, [1, 3]);
//! # Ok::<(), Error>(())
//! ```

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod counts;
pub mod host;
mod merge;
mod search;
mod tuning;

pub use merge::{Merge, Merger};
pub use search::{Search, Searcher};
use upsweep_kernels::internal::{Profile, Variant};
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, IntoSlice,
    Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence, Slice,
    Untyped, requirements, wgpu,
};
pub use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::merge::merger;
    pub use crate::tuning::SearchTuning;
}

/// Returns the variants that shader validation compiles. Between them they have each size of key, and each switch
/// on and off.
#[doc(hidden)]
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let orders = [
        Order::of::<i8>(),
        Order::of::<F16>(),
        Order::of::<u32>(),
        Order::of::<f64>().total_order(),
    ];
    // An order that has no values to merge also stands for the search for upper bounds.
    let of_order = |(order, value_words): (&Order, u32)| {
        [
            search::kernels(order, value_words == 0, profile),
            merge::kernels(order, value_words, profile),
        ]
        .concat()
    };
    orders.iter().zip([0, 3, 0, 1]).flat_map(of_order).collect()
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
