//! The functions of [`host`], for callers without an executor. Not on the web.
//!
//! ```
//! use upsweep_radix_sort::blocking;
//!
//! let (mut depths, mut ids) = ([2.5f32, -1.0, 0.0], [10u32, 11, 12]);
//! assert_eq!(blocking::argsort(&depths)?, [1, 2, 0]);
//! blocking::sort_pairs(&mut depths, &mut ids)?;
//! assert_eq!(ids, [11, 12, 10]);
//! blocking::sort(&mut ids)?;
//! assert_eq!(ids, [10, 11, 12]);
//! # Ok::<(), upsweep_radix_sort::Error>(())
//! ```

use bytemuck::Pod;
use upsweep_kernels::Error;
use upsweep_kernels::internal::block_on;

use crate::{Key, host};

/// See [`host::sort`].
pub fn sort<K: Key>(keys: &mut [K]) -> Result<(), Error> {
    block_on(host::sort(keys))
}

/// See [`host::sort_pairs`].
pub fn sort_pairs<K: Key, V: Pod>(keys: &mut [K], values: &mut [V]) -> Result<(), Error> {
    block_on(host::sort_pairs(keys, values))
}

/// See [`host::argsort`].
pub fn argsort<K: Key>(keys: &[K]) -> Result<Vec<u32>, Error> {
    block_on(host::argsort(keys))
}
