//! Histograms for wgpu.
//!
//! A [`Binner`] plans them for buffers on your device. [`host`], and `blocking` on native targets, count
//! a host slice in one line.
//!
//! ```
//! use upsweep_histogram::{Binner, Bins, Slice};
//! # let gpu = upsweep_testkit::tuned();
//! # let (device, queue) = (&gpu.device, &gpu.queue);
//! # let (pixels, counts) = (gpu.buffer(&[7u8, 0, 0, 255, 7, 9, 0, 255]), gpu.buffer(&[1u32; 1024]));
//! # let mut encoder = device.create_command_encoder(&Default::default());
//!
//! // 256 bins for each of red, green, blue and alpha.
//! let binner = Binner::<u8>::new(device)?;
//! let plan = binner
//!     .histogram(Slice::new(&pixels, 8), Bins::ByValue(256), Slice::new(&counts, 1024))
//!     .channels(4)
//!     .plan()?;
//! plan.record(&mut encoder);
//! # queue.submit([encoder.finish()]);
//! # let counts = gpu.read::<u32>(&counts);
//! # assert_eq!([7, 8, 256 + 9, 1023].map(|at| counts[at]), [2, 0, 1, 2]);
//! # Ok::<(), upsweep_histogram::Error>(())
//! ```

mod bins;
#[cfg(not(target_family = "wasm"))]
pub mod blocking;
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
pub use types::{Value, Weight};
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, Error, F16, Gpu, Path, Plan, Requirements, Slice, requirements,
    wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::tuning::HistogramTuning;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
