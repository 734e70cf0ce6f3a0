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
//! # Tuples, rows and cells
//!
//! The last axis of `indices` holds *tuples*. A tuple of `k` indices picks a *row* of `data` by its first `k` axes,
//! and the remaining axes hold that row's elements, its *cells*. A negative index counts from the end of its axis.
//! A tuple with an index outside `-size..size` is *bad*.
//!
//! # ONNX's rules and their errors
//!
//! Shapes are checked when an operation is planned. In the table, `k` is the last dimension of `indices`, `b` is a
//! gather's [`batch_dims`](Gather::batch_dims) or else 0, and "elements" means ScatterElements and GatherElements.
//!
//! | Rule | Error if it is broken |
//! |---|---|
//! | `data` has at least one axis, and so does `indices` when it holds tuples. | [`Error::RankZero`] |
//! | `k` is at most the rank of `data` minus `b`. Upsweep also limits it to 16. | [`Error::IndexDepth`] |
//! | `updates` has the shape `indices.shape[:-1] + data.shape[k:]`. | [`Error::ShapeMismatch`] |
//! | `data` and `indices` have more than `b` axes, and agree in the first `b`. | [`Error::InvalidArgument`] |
//! | Elements: `axis` is in `-rank..rank`, and `b` is 0. | [`Error::InvalidArgument`] |
//! | Elements: `indices` has the rank of `data`, and exceeds it only along `axis`. | [`Error::ShapeMismatch`] |
//! | Elements: `updates` has the shape of `indices`. | [`Error::ShapeMismatch`] |
//! | Elements: at most 16 axes of `indices` are longer than 1 (Upsweep's limit). | [`Error::ShapeMismatch`] |
//! | Every index is in `-size..size`. | [`Error::IndexOutOfRange`] |
//!
//! Only the calls on host slices can return the last of these. A [`Plan`] cannot see its indices until it runs, so
//! it skips or [clamps](Scatter::clamp) bad tuples and counts them in a [`Status`].

// How a call becomes dispatches:
//
// 1. `scatterer` makes a builder, `scatter` or `gather`, whose `lay_out` checks the `shapes`.
// 2. `method` chooses the algorithm and its kernels, with the help of `pass` and `walk`.
// 3. `layout` splits the tensors so that they fit bindings, and lists the dispatches.
//
// `kernels` declares the shaders' parameters. The shaders are in shaders/scatter_nd: start at resolve.wgsl.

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
    Array, Bf16, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, IntoSlice,
    Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence, Slice,
    Untyped, requirements, wgpu,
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
