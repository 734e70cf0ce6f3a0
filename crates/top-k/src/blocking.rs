//! Blocking forms of the functions in [`host`](crate::host), for callers without an executor. They do not exist on
//! the web.
//!
//! ```
//! use upsweep_top_k::{Error, Sampling, blocking};
//!
//! let scores = [3f32, 8.0, 1.0, 4.0, 2.0, 6.0];
//! assert_eq!(blocking::median(&scores, 3)?, [3.0, 4.0]);
//! assert_eq!(blocking::kth_largest(&scores, 2, scores.len())?, [6.0]);
//! let greedy = Sampling { temperature: 0.0, ..Default::default() };
//! assert_eq!(blocking::sample(&scores, &[greedy; 2], &[0; 2], 3)?, [1, 2]);
//! # Ok::<(), Error>(())
//! ```

use upsweep_kernels::blocking;

use crate::{Key, Logit, Sampling};

blocking! {
    largest<K: Key>(data: &[K], k: usize, row_length: usize) -> (Vec<K>, Vec<u32>);
    smallest<K: Key>(data: &[K], k: usize, row_length: usize) -> (Vec<K>, Vec<u32>);
    kth_smallest<K: Key>(data: &[K], k: usize, row_length: usize) -> Vec<K>;
    kth_largest<K: Key>(data: &[K], k: usize, row_length: usize) -> Vec<K>;
    median<K: Key>(data: &[K], row_length: usize) -> Vec<K>;
    quantiles<K: Key>(data: &[K], fractions: &[f64], row_length: usize) -> Vec<K>;
    sample<T: Logit>(logits: &[T], settings: &[Sampling], randoms: &[u32], row_length: usize) -> Vec<u32>;
}
