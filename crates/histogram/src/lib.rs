//! Histograms for wgpu.
//!
//! A [`Binner`] plans histograms of buffers on your device. The functions in [`host`], and in `blocking` on native
//! targets, count a host slice in one line.
//!
//! ```
//! use upsweep_histogram::{Binner, Bins, Error, Gpu};
//!
//! let gpu = Gpu::open_blocking()?;
//! let pixels = gpu.upload(&[7u8, 0, 0, 255, 7, 9, 0, 255])?;
//!
//! // 256 bins for each of red, green, blue and alpha.
//! let counts = gpu.zeros::<u32>(4 * 256)?;
//! let binner = Binner::<u8>::new(&gpu)?;
//! let plan = binner.histogram(&pixels, Bins::ByValue(256), &counts).channels(4).plan()?;
//! gpu.run(&plan); // Or `plan.record(&mut encoder)`, with an encoder of your own.
//!
//! let counts = gpu.read_blocking(&counts)?;
//! assert_eq!(counts[7..9], [2, 0]); // Both pixels have a red of 7.
//! assert_eq!(counts[256 + 9], 1); // One has a green of 9.
//! assert_eq!(counts[3 * 256 + 255], 2); // Both are opaque.
//! # Ok::<(), Error>(())
//! ```

// The modules, from the API down to the kernels: the builder in `histogram` checks the operands, `bins` makes the
// table of edges with `guess`, or has `found_edges` make it on the GPU, and `job` dispatches the variants in `kernel`.
// `count.wgsl` and `strips.wgsl` in `shaders/histogram` explain the algorithms.
mod bins;
#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod found_edges;
mod guess;
mod histogram;
pub mod host;
mod job;
mod kernel;
mod tuning;
mod types;

pub use bins::Bins;
pub use histogram::{Binner, Histogram};
#[doc(hidden)]
pub use kernel::variants;
pub use types::{Totals, Value, Weight};
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, IntoSlice,
    Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence, Slice,
    Untyped, requirements, wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::tuning::HistogramTuning;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
