//! Binary search and stable merge for wgpu.
//!
//! A [`Searcher`] finds the bounds of many probes in sorted keys, and a [`Merger`] joins two sorted
//! arrays of keys or pairs. [`host`], and `blocking` on native targets, do so to host slices in one line.
//!
//! ```
//! use upsweep_search::{Searcher, Slice};
//! # let gpu = upsweep_testkit::tuned();
//! # let (device, queue) = (&gpu.device, &gpu.queue);
//! # let (times, events) = (gpu.buffer(&[0.0f32, 1.0, 2.0]), gpu.buffer(&[1.0f32, 7.0]));
//! # let places = gpu.buffer(&[0u32; 2]);
//! # let mut encoder = device.create_command_encoder(&Default::default());
//!
//! let searcher = Searcher::<f32>::new(device)?;
//! let plan = searcher
//!     .lower_bounds(Slice::new(&times, 3), Slice::new(&events, 2), Slice::new(&places, 2))
//!     .plan()?;
//! plan.record(&mut encoder);
//! # queue.submit([encoder.finish()]);
//! # assert_eq!(gpu.read::<u32>(&places), [1, 3]);
//! # Ok::<(), upsweep_search::Error>(())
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
    Array, Bf16, Context, Count, Error, F16, Gpu, Path, Plan, Requirements, Slice, requirements,
    wgpu,
};
pub use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::merge::merger;
    pub use crate::tuning::SearchTuning;
}

/// The variants that validation sees. The switches take turns with the sizes of key.
#[doc(hidden)]
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let orders = [Order::of::<F16>(), Order::of::<u32>(), Order::of::<f64>().total_order()];
    let of_order = |(order, turn): (&Order, u32)| {
        [search::kernels(order, turn == 0, profile), merge::kernels(order, turn, profile)].concat()
    };
    orders.iter().zip([3, 0, 1]).flat_map(of_order).collect()
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
