//! Runs each of Upsweep's primitives on your device, compares the results with the CPU's, and returns a [`Report`]
//! to paste into a bug ticket.
//!
//! ```
//! use upsweep_self_check::{Error, Gpu, blocking};
//!
//! let mut gpu = Gpu::open_blocking()?;
//! let mut report = blocking::run(&gpu, gpu.queue());
//! if !report.passed() {
//!     // This driver gets the tuned path wrong, so try the portable one.
//!     eprintln!("{report}");
//!     gpu = gpu.portable();
//!     report = blocking::run(&gpu, gpu.queue());
//! }
//! assert!(report.passed());
//! // Make scanners and sorters from `gpu`.
//! # Ok::<(), Error>(())
//! ```

mod checks;
mod report;

pub use report::{Check, Failure, Report};
pub use upsweep_kernels::{Array, Context, Error, Gpu, Path, Requirements, requirements, wgpu};

/// Runs every check on the path that `context` takes, which may also be a `&wgpu::Device` or a [`&Gpu`](Gpu). Pass
/// [`Context::portable`] to check the portable path.
///
/// The inputs are the same on every run, and take a few megabytes. Most of the time goes into compiling kernels. An
/// error or a wrong result becomes a failed [`Check`] in the report. On native targets, polling the future blocks
/// until the GPU has finished.
pub async fn run(context: impl Into<Context>, queue: &wgpu::Queue) -> Report {
    // A tuned kernel that does not compile must show in the report, so the usual fallback is turned off.
    let context = &upsweep_kernels::internal::strict(&context.into());
    let results = checks::all(context, queue).await;
    let device = context.device();
    Report {
        adapter: device.adapter_info(),
        features: device.features(),
        limits: device.limits(),
        path: context.path(),
        checks: results.into_iter().map(|(name, result)| Check { name, result }).collect(),
    }
}

/// The self-check for callers without an executor.
#[cfg(not(target_family = "wasm"))]
pub mod blocking {
    use crate::{Context, Report, wgpu};

    /// Calls [`run`](crate::run) and waits for the report.
    pub fn run(context: impl Into<Context>, queue: &wgpu::Queue) -> Report {
        upsweep_kernels::internal::block_on(crate::run(context, queue))
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
