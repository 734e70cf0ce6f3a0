//! ONNX's ScatterND, GatherND, ScatterElements and GatherElements for wgpu.
//!
//! ```
//! use upsweep_scatter_nd::{Reduction, blocking};
//!
//! let mut data = [1.0f32, 2.0, 3.0, 4.0];
//! let indices = [3i64, 0, -1];
//! let updates = [10.0, 20.0, 30.0];
//! blocking::scatter((&mut data, &[4]), (&indices, &[3, 1]), (&updates, &[3]), Reduction::Add)?;
//! assert_eq!(data, [21.0, 2.0, 3.0, 44.0]);
//! # Ok::<(), upsweep_scatter_nd::Error>(())
//! ```
//!
//! For tensors that live on the GPU, start at [`Scatterer`].
//!
//! The last axis of `indices` holds *tuples*. A tuple of depth `k` picks a *row* of `data` by its
//! first `k` axes, and the remaining axes are that row's elements. Negative indices count from the
//! end. A tuple with an index outside `-size..size` is *bad*.

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod catalog;
mod element;
mod gather;
pub mod host;
mod kernels;
mod layout;
mod method;
mod options;
mod pass;
mod scatter;
mod scatterer;
mod shapes;
mod tensor;
mod tuning;
mod walk;

#[doc(hidden)]
pub use catalog::variants;
pub use element::{Element, IndexType};
pub use gather::Gather;
pub use options::{GatherOptions, Reduction, ScatterOptions};
pub use scatter::Scatter;
pub use scatterer::Scatterer;
pub use tensor::{Status, Tensor};
pub use upsweep_kernels::{
    Array, Context, Count, Error, F16, Gpu, Path, Plan, Requirements, Slice, requirements, wgpu,
};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::tensor::tensor;
    pub use crate::tuning::ScatterTuning;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
