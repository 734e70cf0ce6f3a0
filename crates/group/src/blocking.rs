//! Blocking forms of the functions in [`host`](crate::host), for callers without an executor. They do not exist on
//! the web.
//!
//! ```
//! use upsweep_group::{Error, blocking, host::Column};
//!
//! let groups = blocking::group(&[Column::new(&[7u32, 3, 7])])?;
//! let totals = blocking::totals(&groups.ids, groups.sizes.len(), &[1.5f32, 2.0, 3.0], None)?;
//! assert_eq!((totals[0].sum, totals[0].max, totals[1].valid_count), (4.5, 3.0, 1));
//! # Ok::<(), Error>(())
//! ```

use upsweep_kernels::blocking;

use crate::host::{Column, Groups, Total, Value};

blocking! {
    group(keys: &[Column<'_>]) -> Groups;
    totals<T: Value>(ids: &[u32], groups: usize, values: &[T], valid: Option<&[bool]>) -> Vec<Total<T>>;
    inner_join(left: &[Column<'_>], right: &[Column<'_>]) -> (Vec<u32>, Vec<u32>);
    left_join(left: &[Column<'_>], right: &[Column<'_>]) -> (Vec<u32>, Vec<u32>);
    argsort(keys: &[Column<'_>], descending: &[bool]) -> Vec<u32>;
}
