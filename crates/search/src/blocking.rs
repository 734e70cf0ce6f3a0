//! Blocking forms of the functions in [`host`](crate::host), for callers without an executor. They do not exist on
//! the web.
//!
//! ```
//! use upsweep_search::{Error, blocking};
//!
//! let (keys, ids) = blocking::merge_pairs((&[1, 5], &[10, 11]), (&[1], &[20]))?;
//! assert_eq!((keys, ids), (vec![1, 1, 5], vec![10, 20, 11]));
//! # Ok::<(), Error>(())
//! ```

use bytemuck::Pod;
use upsweep_kernels::blocking;

use crate::Key;

blocking! {
    lower_bounds<K: Key>(keys: &[K], probes: &[K]) -> Vec<u32>;
    upper_bounds<K: Key>(keys: &[K], probes: &[K]) -> Vec<u32>;
    merge<K: Key>(a: &[K], b: &[K]) -> Vec<K>;
    merge_pairs<K: Key, V: Pod>(a: (&[K], &[V]), b: (&[K], &[V])) -> (Vec<K>, Vec<V>);
}
