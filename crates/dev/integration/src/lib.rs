//! Uses all of Upsweep as an application does: through this crate's own dependency on wgpu 31, or on wgpu 30 with the
//! feature `wgpu-30`.
//!
//! The library holds the [`smoke`] tests, and [`Placed`], which puts a registry case's operands on a device. Nothing
//! in it blocks, so the same tests run in a browser, on each native driver and with each version of wgpu. The tests
//! in `tests/` are native only.

#[cfg(feature = "wgpu-30")]
pub extern crate wgpu30 as wgpu;
#[cfg(not(feature = "wgpu-30"))]
pub extern crate wgpu31 as wgpu;

mod placed;
pub mod smoke;
mod whole;

pub use placed::{Placed, Placement};
