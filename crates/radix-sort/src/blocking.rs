//! The functions of [`host`](crate::host), for callers without an async executor. They do not exist on the web.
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
use upsweep_kernels::blocking;

use crate::Key;

blocking! {
    sort<K: Key>(keys: &mut [K]) -> ();
    sort_pairs<K: Key, V: Pod>(keys: &mut [K], values: &mut [V]) -> ();
    argsort<K: Key>(keys: &[K]) -> Vec<u32>;
}
