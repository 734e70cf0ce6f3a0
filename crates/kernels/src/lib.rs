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

mod context;
mod error;
mod faults;
mod host;
mod operand;
mod plan;
mod profile;
mod shader;
mod tuning;

pub use context::Context;
pub use error::Error;
pub use operand::{Count, Slice};
pub use plan::Plan;
pub use profile::{Path, Requirements, requirements};

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    #[cfg(not(target_family = "wasm"))]
    pub use pollster::block_on;
    pub use upsweep_shaders as shaders;
    pub use upsweep_slicing as slicing;

    pub use crate::context::{
        Stalls, kernel_count, profile_of, with_stalls, with_tuning, without_features,
    };
    pub use crate::host::{HostJob, ReadBacks, shared_gpu};
    pub use crate::operand::length;
    pub use crate::plan::{
        Counted, Indirect, Planner, Range, dispatch_count, shared_variants, words_of,
    };
    pub use crate::profile::Profile;
    pub use crate::shader::{Composed, Field, Params, UserOperator, Variant, Words};
    pub use crate::tuning::{ScatterTuning, Shape, Tuning};
}
