//! Element-wise transforms for wgpu: your WGSL function, applied to each element of some columns.
//!
//! A [`Transformer`] holds the function. Each of its inputs is an array or a [`View`], such as one field of some
//! records. Upsweep writes the kernel around the function: the bindings, the count, coalesced loads and stores, and the
//! packing of narrow numbers. The function in [`host`], and in `blocking` on native targets, transforms a host slice in
//! one line.
//!
//! ```
//! use upsweep_transform::{Array, Error, Gpu, Transformer};
//!
//! let gpu = Gpu::open_blocking()?;
//! let axpy = Transformer::<(f32, f32), f32>::new(&gpu, "
//!     fn transform(x: f32, y: f32, index: u32, a: f32) -> f32 { return a * x + y; }")?;
//! let (x, y) = (Array::upload(&gpu, &[1f32, 2.0])?, Array::upload(&gpu, &[0.5f32, 0.25])?);
//! let a = Array::upload(&gpu, &[10f32])?;
//!
//! let plan = axpy.transform((&x, &y), &y).parameters(&a).plan()?;
//! gpu.run(&plan); // Or `plan.record(&mut encoder)`, with an encoder of your own.
//! assert_eq!(gpu.read_blocking(&y)?, [10.5, 20.25]);
//! # Ok::<(), Error>(())
//! ```

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod builder;
mod catalog;
pub mod host;
mod job;
mod output;
mod tile;
mod transformer;
mod tuning;

pub use builder::Transform;
#[doc(hidden)]
pub use catalog::variants;
pub use output::Output;
pub use transformer::Transformer;
pub use upsweep_kernels::{
    Array, Bf16, Columns, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, Input,
    IntoSlice, Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence,
    Slice, Untyped, View, requirements, wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::job::TransformJob;
    pub use crate::transformer::transformer;
    pub use crate::tuning::TransformTuning;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
