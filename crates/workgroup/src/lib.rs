//! The steps that Upsweep's own kernels are made of, as WGSL for yours. [`Collectives`] lists the ones
//! that a kernel wants, and returns the whole shader for `create_shader_module`.
//!
//! # The kernel
//!
//! Its entry point has a one-dimensional workgroup, takes an `UpsBuiltins`, and calls
//! `ups_enter(builtins)` first. From then on **`ups_thread`** is the thread's number. Use it in place of
//! `local_invocation_index`, which may differ from it. That and the subgroup built-ins cannot be further
//! arguments. Other names that start with `ups_`, `Ups` or `UPS_` are Upsweep's.
//!
//! # Tiles
//!
//! A collective works on a *tile*: an `array<T, ITEMS>` in each thread. With three threads and two
//! items, these threads hold the tile's elements:
//!
//! | Arrangement | Threads | A thread's item `i` is element |
//! |---|---|---|
//! | striped | 0 1 2 0 1 2 | `i * THREADS + ups_thread`, which suits memory |
//! | blocked | 0 0 1 1 2 2 | `ups_thread * ITEMS + i`, which suits all that has an order |
//!
//! A type is any of WGSL's or of the kernel's own that is made of `u32`, `i32` and `f32`, in at most
//! 128 bytes. A thread has 1 to 64 items.
//!
//! # Barriers and memory
//!
//! The whole workgroup calls a function that has barriers, in uniform control flow. Such calls may
//! follow each other in any order and in loops, with no barrier of yours between them. Only memory of
//! your own needs one, as when a load reads what a store has written. Each collective has workgroup
//! memory to itself, which counts only if the kernel calls a function that uses it, and need not start
//! as zeros.
//!
//! The shader suits the device that it was made for: on the tuned [`Path`] it uses subgroups, if the
//! threads are a multiple of the largest size that those may have. Both paths give the same results,
//! float rounding apart.

mod arguments;
mod catalog;
mod collectives;
mod operator;
mod request;
mod shader;

#[doc(hidden)]
pub use catalog::variants;
pub use collectives::Collectives;
pub use operator::Operator;
pub use upsweep_kernels::{Array, Context, Error, Gpu, Path, Requirements, requirements, wgpu};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
