//! Blocking forms of the functions in [`host`](crate::host), for callers without an executor. They do not exist on
//! the web.
//!
//! ```
//! use upsweep_histogram::{Bins, Error, blocking};
//!
//! let ages = [3u8, 17, 18, 40, 70];
//! assert_eq!(blocking::histogram(&ages, Bins::Edges(&[0.0, 18.0, 65.0, f64::INFINITY]))?, [2, 2, 1]);
//! assert_eq!(blocking::histogram_with_edges(&ages, 2)?, (vec![3, 2], vec![3.0, 36.5, 70.0]));
//! # Ok::<(), Error>(())
//! ```

use upsweep_kernels::blocking;

use crate::{Bins, Value, Weight};

blocking! {
    histogram<T: Value>(data: &[T], bins: Bins<'_>) -> Vec<u32>;
    histogram_with_edges<T: Value>(data: &[T], bins: u32) -> (Vec<u32>, Vec<f64>);
    weighted_histogram<T: Value, W: Weight>(data: &[T], bins: Bins<'_>, weights: &[W]) -> Vec<W>;
}
