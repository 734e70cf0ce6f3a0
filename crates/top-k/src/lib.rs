//! Top-k, quantiles and token sampling for wgpu.
//!
//! | To | Use |
//! |---|---|
//! | keep the largest or smallest k, with their indices | [`TopK::largest`], [`TopK::smallest`] |
//! | find the k-th value, the median or quantiles | [`TopK::kth_smallest`], [`TopK::median`], [`TopK::quantiles`] |
//! | draw a token from each row of logits | [`Sampler`] |
//! | do any of that to a host slice in one line | [`host`], or `blocking` on native targets |
//!
//! ```
//! use upsweep_top_k::{Slice, TopK};
//! # let gpu = upsweep_testkit::tuned();
//! # let (device, queue) = (&gpu.device, &gpu.queue);
//! # let scores = gpu.buffer(&[1f32, 7.0, 3.0, 9.0, 0.0, 9.0]);
//! # let (values, indices) = (gpu.buffer(&[0f32; 4]), gpu.buffer(&[0u32; 4]));
//! # let mut encoder = device.create_command_encoder(&Default::default());
//!
//! // The best two of each row of [[1, 7, 3], [9, 0, 9]].
//! let top_k = TopK::<f32>::new(device)?;
//! let plan = top_k
//!     .largest(Slice::new(&scores, 6), 2, Slice::new(&values, 4), Slice::new(&indices, 4))
//!     .rows(3)
//!     .plan()?;
//! plan.record(&mut encoder);
//! # queue.submit([encoder.finish()]);
//! # assert_eq!(gpu.read::<u32>(&indices), [1, 2, 0, 2]);
//! # Ok::<(), upsweep_top_k::Error>(())
//! ```

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
pub mod host;
mod job;
mod kernel;
mod pick;
mod ranks;
mod sampler;
mod selection;
mod top_k;
mod tuning;

#[doc(hidden)]
pub use kernel::variants;
pub use ranks::Ranks;
pub use sampler::{Logit, NO_TOKEN, Sample, Sampler, Sampling};
pub use selection::Selection;
pub use top_k::TopK;
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, Error, F16, Gpu, Path, Plan, Requirements, Slice, requirements,
    wgpu,
};
pub use upsweep_radix_sort::Key;

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::tuning::TopKTuning;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
