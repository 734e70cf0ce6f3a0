//! Top-k, quantiles and token sampling for wgpu.
//!
//! | To | Use |
//! |---|---|
//! | keep the largest or smallest k, with their indices | [`TopK::largest`], [`TopK::smallest`] |
//! | find the k-th value, the median or quantiles | [`TopK::kth_smallest`], [`TopK::median`], [`TopK::quantiles`] |
//! | draw a token from each row of logits | [`Sampler`] |
//! | do any of these to a host slice in one line | [`host`], or `blocking` on native targets |
//!
//! ```
//! use upsweep_top_k::{Error, Gpu, TopK};
//!
//! let gpu = Gpu::open_blocking()?;
//! let scores = gpu.upload(&[1f32, 7.0, 3.0, 9.0, 0.0, 9.0])?;
//! let (values, indices) = (gpu.zeros::<f32>(4)?, gpu.zeros::<u32>(4)?);
//!
//! // The best two of each row of [[1, 7, 3], [9, 0, 9]].
//! let top_k = TopK::<f32>::new(&gpu)?;
//! let plan = top_k.largest(&scores, 2, &values, &indices).rows(3).plan()?;
//! gpu.run(&plan); // Or `plan.record(&mut encoder)`, with an encoder of your own.
//! assert_eq!(gpu.read_blocking(&values)?, [7.0, 3.0, 9.0, 9.0]);
//! assert_eq!(gpu.read_blocking(&indices)?, [1, 2, 0, 2]);
//! # Ok::<(), Error>(())
//! ```

// The modules, from the API down to the kernels: `top_k` starts the builders in `selection` and `ranks`, which run
// `job`. That filters each `level` and then runs a `pick`, with the variants in `kernel`. `quantiles`
// decides how to find several quantiles, and `interpolation` finds those between two keys. `sampler` stands apart, with
// its jobs in `seed`, `sample_job` and `log_probabilities`.
// `shaders/top_k/level.wgsl` explains the algorithm.
#[cfg(not(target_family = "wasm"))]
pub mod blocking;
pub mod host;
mod interpolation;
mod job;
mod kernel;
mod level;
mod log_probabilities;
mod pick;
mod quantiles;
mod ranks;
mod sample_job;
mod sampler;
mod seed;
mod selection;
mod top_k;
mod tuning;
mod variants;

pub use interpolation::{QuantileMethod, QuantileOutput};
pub use ranks::Ranks;
pub use sampler::{Logit, NO_TOKEN, Sample, Sampler, Sampling, Settings};
pub use seed::{Randoms, Seed};
pub use selection::Selection;
pub use top_k::TopK;
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, IntoSlice,
    Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence, Slice,
    Untyped, requirements, wgpu,
};
pub use upsweep_radix_sort::Key;
#[doc(hidden)]
pub use variants::variants;

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::tuning::TopKTuning;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
