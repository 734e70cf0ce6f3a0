//! All of Upsweep as an application uses it: with this crate's own dependency on wgpu 31, or on wgpu 30
//! with that feature. Nothing here blocks. So the same [`tour`] runs in a browser, on each driver and
//! with each wgpu.

#[cfg(feature = "wgpu-30")]
pub extern crate wgpu30 as wgpu;
#[cfg(not(feature = "wgpu-30"))]
pub extern crate wgpu31 as wgpu;

mod placed;
pub mod tour;
mod whole;

pub use placed::{Placed, Placement};
