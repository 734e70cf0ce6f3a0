//! The types that all of Upsweep's GPU primitives share, and the machinery that turns an operation into compute
//! dispatches. Each primitive's crate re-exports these types, so an application rarely depends on this crate
//! itself.
//!
//! # The types
//!
//! | Type | Purpose |
//! |---|---|
//! | [`Context`] | A device, the [`Path`] (portable or tuned) that it takes, and its compiled kernels |
//! | [`Array`] | An operand that knows its element type, and may carry its count |
//! | [`Slice`] | An operand without either: some elements of a `wgpu::Buffer` |
//! | [`Count`] | How many elements are live: a number, or a `u32` on the GPU |
//! | [`View`] | A column that is no plain array, such as one field of some records |
//! | [`Plan`] | An operation that is checked, compiled and bound, and can be recorded every frame |
//! | [`Sequence`] | Many operations as one plan, with the arrays between them |
//! | [`Kernel`] | A compute shader of your own, as an operation |
//! | [`Error`] | Why an operation could not be planned or run |
//! | [`Gpu`] | A device with its queue, for programs that do not set wgpu up |
//!
//! ```
//! use upsweep_kernels::{Error, Gpu, Slice};
//!
//! let gpu = Gpu::open_blocking()?;
//! let numbers = gpu.upload(&[5u32, 6, 7, 8])?;
//!
//! // A slice is a buffer, an offset in bytes and a length in elements.
//! let middle = Slice::at(numbers.buffer(), 4, 2);
//! assert_eq!(middle.read_blocking::<u32>(&gpu, gpu.queue())?, [6, 7]);
//! # Ok::<(), Error>(())
//! ```
//!
//! # From a call to the GPU
//!
//! 1. You create a primitive once, for a device, a [`Context`] or a [`Gpu`].
//! 2. A method of the primitive takes [`Array`]s or [`Slice`]s and returns a *builder*, on which you set options.
//! 3. The builder's `plan` does all the work that can fail. It checks the operands, lists the dispatches and the
//!    temporary memory (*scratch*) that they need, compiles the kernels that the device does not have yet, and
//!    creates the buffers and bind groups.
//! 4. [`Plan::record`] adds the dispatches to your command encoder, as often as you like. It cannot fail.
//!
//! # Finding your way in the source
//!
//! This crate knows no primitive: it holds only what any of them could use. Its modules form layers, and each
//! imports only from those listed before it.
//!
//! | Modules | Purpose |
//! |---|---|
//! | `error`, `format`, `slice`, `count`, `range` | Plain data: errors, number formats, operands, checked ranges |
//! | `buffers`, `device_errors`, `threads`, `browser`, `random` | Small services over wgpu and the platform |
//! | `wgsl` | WGSL text that remembers where each line came from, and how it is parsed |
//! | `hardware`, `class`, `dialect`, `tuning`, `profile` | What a device can do, and how to tune for it |
//! | `shader` | **How a variant becomes a pipeline**: composing, compiling and caching |
//! | `context` | A device's profile together with its cache |
//! | `array`, `operand`, `view` | Typed arrays, views of them, and the traits by which builders take them |
//! | `plan` | **How a builder becomes dispatches**: laying out, binding and recording |
//! | `round_trip`, `read`, `probe` | Work that waits for the GPU: read-backs, and tests of the driver |
//! | `kernel`, `sequence` | A caller's own shader as an operation, and many operations as one plan |
//! | `gpu`, `host` | Conveniences for programs without a device of their own |
//! | `hooks` | Altered contexts for the tests and the benchmark |
//!
//! Start with the overviews at the top of `plan/mod.rs` and `shader/mod.rs`. The hidden module `internal` lists all
//! that the primitives' crates use.

#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31")))]
compile_error!("Upsweep needs one of its features `wgpu-31` and `wgpu-30`");

#[cfg(feature = "wgpu-30")]
extern crate naga30 as naga;
#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
extern crate naga31 as naga;
#[cfg(feature = "wgpu-30")]
pub extern crate wgpu30 as wgpu;
#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
pub extern crate wgpu31 as wgpu;

mod array;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod browser;
mod buffers;
mod class;
mod context;
mod count;
mod device_errors;
mod dialect;
mod error;
mod format;
mod gpu;
mod hardware;
mod hooks;
mod host;
mod kernel;
mod operand;
mod plan;
mod probe;
mod profile;
mod random;
mod range;
mod read;
mod round_trip;
mod sequence;
mod shader;
mod slice;
mod threads;
mod tuning;
mod view;
mod wgsl;

pub use array::Array;
pub use context::Context;
pub use count::Count;
pub use error::Error;
pub use format::{Bf16, F16};
pub use gpu::Gpu;
pub use kernel::{Dispatch, Kernel};
pub use operand::{CountOutput, Indices, IntoSlice, Operand, OutputFor, Untyped};
pub use plan::{Operation, Plan};
pub use profile::{Path, Requirements, requirements};
pub use sequence::{Overflow, Sequence};
pub use slice::Slice;
pub use view::{Columns, Input, View};

/// What Upsweep's own crates use of this one. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "wgpu-30")]
    pub use naga30 as naga;
    #[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
    pub use naga31 as naga;
    #[cfg(not(target_family = "wasm"))]
    pub use pollster::block_on;
    pub use upsweep_shaders as shaders;
    pub use upsweep_slicing as slicing;

    pub use crate::buffers::PLACEHOLDER_SIZE;
    pub use crate::class::Class;
    pub use crate::context::{DescribedDevice, profile_of};
    pub use crate::dialect::Dialect;
    pub use crate::format::{ElementType, Format, Formatted, Kind};
    pub use crate::hardware::{Failures, Probe, Vendor};
    pub use crate::hooks::*;
    pub use crate::host::shared_gpu;
    pub use crate::plan::columns::{BoundColumn, BoundColumns, ColumnParams, Units};
    pub use crate::plan::{
        Axis, Blueprint, Bounds, BufferId, Common, Entry, Job, Launch, Lines, OutputCount,
        OwnBuffer, Planner, ProducedCount, Recipe, SegmentSlices, VariantList, WarmUpCase,
        check_moved_words, covering, dispatch_count, fill_variant, plan_async, search_layouts,
    };
    pub use crate::profile::{Profile, StandIn};
    pub use crate::random::random_word;
    pub use crate::range::{Counted, Range};
    pub use crate::round_trip::{ReadBacks, RoundTrip};
    pub use crate::sequence::join;
    pub use crate::shader::*;
    pub use crate::slice::{
        Buffer, DescribedBuffer, Temporary, check_element, element_of, in_units_of, length,
        of_known_length, with_len,
    };
    pub use crate::tuning::{CommonTuning, Shape, Tuning, shape};
    pub use crate::view::{Column, Storage};
    pub use crate::wgsl::{Composed, Reader, Survey, tokens, uses_of, workgroup_memory};

    /// Lists this crate's own kernels for shader validation: the copy, the fill, those for counts and the probes.
    pub fn shared_variants(profile: &Profile) -> Vec<Variant> {
        let probes = Probe::all(profile).iter().map(|it| it.variant(profile, profile.min_lanes));
        [
            crate::plan::copy_variant(),
            crate::plan::fill_variant(),
            crate::plan::derive_count_variant(),
            crate::sequence::overflow::variant(),
        ]
        .into_iter()
        .chain(probes)
        .collect()
    }
}
