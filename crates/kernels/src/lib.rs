//! The types that Upsweep's primitives share. Each primitive crate re-exports them, so an
//! application rarely depends on this crate itself.
//!
//! A primitive is created once for a device or a [`Context`]. It checks [`Slice`]s and a [`Count`],
//! and returns a [`Plan`] to record every frame, or an [`Error`].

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
mod class;
mod context;
mod dialect;
mod error;
mod faults;
mod format;
mod gpu;
mod hardware;
mod hooks;
mod host;
mod operand;
mod plan;
mod probe;
mod profile;
mod random;
mod read;
mod shader;
mod tuning;

pub use array::Array;
pub use context::Context;
pub use error::Error;
pub use format::{Bf16, F16};
pub use gpu::Gpu;
pub use operand::{Count, Slice};
pub use plan::Plan;
pub use profile::{Path, Requirements, requirements};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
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

    pub use crate::class::Class;
    pub use crate::context::{DescribedDevice, profile_of};
    pub use crate::dialect::Dialect;
    pub use crate::format::{ElementType, Format, Formatted, Kind};
    pub use crate::hardware::Vendor;
    pub use crate::hooks::*;
    pub use crate::host::{HostJob, ReadBacks, shared_gpu};
    pub use crate::operand::{Buffer, DescribedBuffer, length, with_len};
    pub use crate::plan::{
        Axis, Blueprint, Bounds, BufferId, Common, Counted, Entry, Job, Launch, Lines, Listing,
        Marks, OwnBuffer, PLACEHOLDER_SIZE, Planner, Range, Trial, check_moved_words, covering,
        dispatch_count, fill_variant, plan, plan_async, warm_up,
    };
    pub use crate::probe::{Failures, Probe};
    pub use crate::profile::{Profile, StandIn};
    pub use crate::random::random_word;
    pub use crate::shader::*;
    pub use crate::tuning::{CommonTuning, Shape, Tuning, shape};

    /// The variants that belong to no primitive.
    pub fn shared_variants(profile: &Profile) -> Vec<Variant> {
        let probes = Probe::all(profile).iter().map(|it| it.variant(profile, profile.min_lanes));
        [crate::plan::copy_variant(), crate::plan::fill_variant()]
            .into_iter()
            .chain(probes)
            .collect()
    }
}
