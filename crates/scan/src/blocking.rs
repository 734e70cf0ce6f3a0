//! The functions of [`host`], for callers without an executor. Not on the web.
//!
//! ```
//! use upsweep_scan::{Op, blocking};
//!
//! let mut sizes = [3u32, 1, 4];
//! assert_eq!(blocking::exclusive_scan(&mut sizes, Op::Sum)?, 8);
//! assert_eq!(sizes, [0, 3, 4]);
//! assert_eq!(blocking::inclusive_scan(&mut sizes, Op::Sum)?, 7);
//! assert_eq!(blocking::reduce(&sizes, Op::Max)?, 7);
//! # Ok::<(), upsweep_scan::Error>(())
//! ```

use upsweep_kernels::Error;
use upsweep_kernels::internal::block_on;

use crate::{Number, Op, host};

/// See [`host::exclusive_scan`].
pub fn exclusive_scan<T: Number>(data: &mut [T], op: Op) -> Result<T, Error> {
    block_on(host::exclusive_scan(data, op))
}

/// See [`host::inclusive_scan`].
pub fn inclusive_scan<T: Number>(data: &mut [T], op: Op) -> Result<T, Error> {
    block_on(host::inclusive_scan(data, op))
}

/// See [`host::reduce`].
pub fn reduce<T: Number>(data: &[T], op: Op) -> Result<T, Error> {
    block_on(host::reduce(data, op))
}
