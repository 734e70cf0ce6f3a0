//! Blocking forms of the functions in [`host`](crate::host), for callers without an async executor. They are not
//! available on the web.
//!
//! ```
//! use upsweep_scan::host::By;
//! use upsweep_scan::{Error, Op, blocking};
//!
//! let mut sizes = [3u32, 1, 4];
//! assert_eq!(blocking::exclusive_scan(&mut sizes, Op::Sum)?, 8);
//! assert_eq!(sizes, [0, 3, 4]);
//! assert_eq!(blocking::inclusive_scan(&mut sizes, Op::Sum)?, 7);
//! assert_eq!(blocking::reduce(&sizes, Op::Max)?, 7);
//!
//! let matrix = [1f32, 5.0, 2.0, 8.0, 3.0, 4.0];
//! assert_eq!(blocking::reduce_by(&matrix, Op::Sum, By::Rows(3))?, [8.0, 15.0]);
//! assert_eq!(blocking::argmax(&matrix, By::Rows(3))?, [1, 0]);
//! let large = "fn predicate(x: f32) -> bool { return x > 4.0; }";
//! assert_eq!(blocking::select_if(&matrix, large)?, [5.0, 8.0]);
//! # Ok::<(), Error>(())
//! ```

use bytemuck::Pod;
use upsweep_kernels::blocking;

use crate::host::By;
use crate::{Number, Op, Point};

blocking! {
    exclusive_scan<T: Number>(data: &mut [T], op: Op) -> T;
    inclusive_scan<T: Number>(data: &mut [T], op: Op) -> T;
    reduce<T: Number>(data: &[T], op: Op) -> T;
    exclusive_scan_by<T: Number>(data: &mut [T], op: Op, by: By<'_>) -> ();
    inclusive_scan_by<T: Number>(data: &mut [T], op: Op, by: By<'_>) -> ();
    reduce_by<T: Number>(data: &[T], op: Op, by: By<'_>) -> Vec<T>;
    map_reduce<E: Pod, T: Number>(data: &[E], wgsl: &str, op: Op, by: By<'_>) -> Vec<T>;
    argmin<T: Number>(data: &[T], by: By<'_>) -> Vec<u32>;
    argmax<T: Number>(data: &[T], by: By<'_>) -> Vec<u32>;
    min_max<T: Point>(data: &[T], by: By<'_>) -> Vec<[T; 2]>;
    select<T: Pod>(data: &[T], flags: &[bool]) -> Vec<T>;
    select_if<T: Pod>(data: &[T], wgsl: &str) -> Vec<T>;
    partition<T: Pod>(data: &mut [T], wgsl: &str) -> usize;
    unique<T: Pod>(data: &[T]) -> Vec<T>;
    expand(counts: &[u32]) -> (Vec<u32>, Vec<u32>);
}
