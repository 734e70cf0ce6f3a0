//! All of Upsweep as an application uses it. Devices and buffers come from this crate's own
//! dependency on wgpu 31, or on wgpu 30 with that feature, and nothing here blocks. So the same
//! [`tour`] runs in a browser, on each driver and with each wgpu.

#[cfg(feature = "wgpu-30")]
pub extern crate wgpu30 as wgpu;
#[cfg(not(feature = "wgpu-30"))]
pub extern crate wgpu31 as wgpu;

mod gpu;
pub mod tour;

pub use gpu::{Gpu, random_words};

/// Runs the examples in the crates' READMEs. `cargo xtask check-packages` runs the main README's.
#[cfg(doctest)]
#[doc = include_str!("../../../bvh-stats/README.md")]
#[doc = include_str!("../../../radix-sort/README.md")]
#[doc = include_str!("../../../scan/README.md")]
#[doc = include_str!("../../../scatter-nd/README.md")]
#[doc = include_str!("../../../self-check/README.md")]
#[doc = include_str!("../../../slicing/README.md")]
struct Readmes;
