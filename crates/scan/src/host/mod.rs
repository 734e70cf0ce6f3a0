//! The operations on host slices, on a device that Upsweep opens on first use.
//!
//! Each call uploads its data, runs a plan and reads the result back. It can fail with [`Error::NoDevice`],
//! [`Error::Limit`], [`Error::OutOfMemory`], [`Error::Device`] or a wrong argument, and your data is then unchanged.
//! On native targets, the futures block on the GPU while they are polled.

mod compaction;
mod decode;
mod lines;
mod whole;

pub use compaction::{expand, partition, select, select_if, unique};
pub use lines::{
    By, argmax, argmin, exclusive_scan_by, inclusive_scan_by, map_reduce, min_max, reduce_by,
};
#[cfg(doc)]
use upsweep_kernels::Error;
pub use whole::{exclusive_scan, inclusive_scan, reduce};
