//! The blocking form of the function in [`host`](crate::host), for callers without an executor. It does not exist on
//! the web.
//!
//! ```
//! use upsweep_transform::{Error, blocking};
//!
//! let wgsl = "fn transform(x: f32) -> u32 { return u32(saturate(x) * 255.0); }";
//! assert_eq!(blocking::transform::<f32, u8>(&[0.0, 0.5, 7.0], wgsl)?, [0, 127, 255]);
//! # Ok::<(), Error>(())
//! ```

use bytemuck::Pod;
use upsweep_kernels::blocking;

blocking! {
    transform<I: Pod, O: Pod>(input: &[I], wgsl: &str) -> Vec<O>;
}
