//! Workgroup-wide collectives for your own WGSL kernels, like CUB's block primitives: load, store, reduce, scan,
//! radix rank, sort and histogram. Upsweep's own kernels are built from the same code.
//!
//! List the collectives that your kernel needs with [`Collectives`]. It returns the whole shader, ready for
//! `create_shader_module`. Each of its methods has an example that you can paste and run.
//!
//! # The kernel
//!
//! An entry point must have a one-dimensional workgroup, take an argument of the type `UpsBuiltins`, and pass it
//! to `ups_enter` before it calls any collective:
//!
//! ```wgsl
//! @compute @workgroup_size(256)
//! fn main(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
//!     ups_enter(builtins);
//!     // ...
//! }
//! ```
//!
//! From then on, **`ups_thread`** is the thread's number. Use it in place of `local_invocation_index`, which may
//! differ from it. The entry point cannot also take `local_invocation_index` or a subgroup built-in. All other
//! names that start with `ups_`, `Ups` or `UPS_` are reserved for Upsweep.
//!
//! # Tiles
//!
//! A collective works on a *tile*: a range of elements that is spread over the workgroup, as an `array<T, ITEMS>`
//! in each thread. A tile has one of two arrangements, shown here for three threads with two items each:
//!
//! | Arrangement | The threads that hold elements 0 to 5 | A thread's item `i` is element | Suits |
//! |---|---|---|---|
//! | striped | 0 1 2 0 1 2 | `i * THREADS + ups_thread` | loads and stores, which coalesce |
//! | blocked | 0 0 1 1 2 2 | `ups_thread * ITEMS + i` | scans, ranks and sorts |
//!
//! A thread has 1 to 64 items. Their type may be built into WGSL or declared by your kernel. It must consist of
//! `u32`, `i32` and `f32` values, and take at most 128 bytes.
//!
//! # Barriers and workgroup memory
//!
//! If a function has barriers, the whole workgroup must call it, in uniform control flow. Such calls may follow
//! each other in any order, also in loops, and you need no barrier between them. Only your own memory needs one,
//! for example when a load reads what a store has just written.
//!
//! Each collective has its own workgroup memory, which need not start as zeros. It counts against the device's
//! limit only in an entry point that calls a function that uses it.
//!
//! # Subgroups
//!
//! A shader is made for one device. On the tuned [`Path`] the collectives use subgroups, provided that the number
//! of threads is a multiple of the largest subgroup size that the device may run. The results are the same with
//! and without subgroups, apart from the rounding of floats.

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
