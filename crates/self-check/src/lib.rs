//! Runs each of Upsweep's primitives on your device, compares with the CPU, and returns a
//! [`Report`] to paste into a bug ticket.
//!
//! ```
//! use upsweep_self_check::{Context, blocking};
//! # let gpu = upsweep_testkit::tuned();
//! # let (device, queue) = (&gpu.device, &gpu.queue);
//!
//! let mut context = pollster::block_on(Context::probed(device, queue));
//! let report = blocking::run(&context, queue);
//! if !report.passed() {
//!     eprintln!("{report}");
//!     context = Context::portable(device);
//! }
//! // Make scanners and sorters from `context`.
//! # assert!(report.passed());
//! ```

mod checks;
mod report;

pub use report::{Check, Failure, Report};
pub use upsweep_kernels::{Array, Context, Error, Gpu, Path, Requirements, requirements, wgpu};

/// Checks the path that `context`, or a `&wgpu::Device`, takes. Pass [`Context::portable`] to check
/// the portable one.
///
/// The inputs are the same on every run and take a few megabytes. Most of the time goes into
/// compiling kernels. An error or a wrong result is a failed [`Check`] in the report. On native
/// targets the future waits for the GPU while it is polled.
pub async fn run(context: impl Into<Context>, queue: &wgpu::Queue) -> Report {
    // A kernel that does not build belongs in the report.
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

/// The blocking twin of [`run`].
#[cfg(not(target_family = "wasm"))]
pub mod blocking {
    use crate::{Context, Report, wgpu};

    /// Waits for [`run`](crate::run).
    pub fn run(context: impl Into<Context>, queue: &wgpu::Queue) -> Report {
        upsweep_kernels::internal::block_on(crate::run(context, queue))
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
