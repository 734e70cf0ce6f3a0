//! Groups, totals by group, joins and sorts of the rows of a table, for wgpu.
//!
//! | To | Use |
//! |---|---|
//! | give the rows that have equal keys the same number | [`Grouper::group`] |
//! | find each group's sum, mean, minimum, maximum or count | [`Grouper::totals`] |
//! | pair the rows of two tables that have equal keys | [`Joiner`] |
//! | order rows by several columns | [`TableSorter`] |
//! | do any of these to host slices in one line | [`host`], or `blocking` on native targets |
//!
//! The [`KeyColumns`] need not be sorted. They are one or more [`Column`]s of numbers, each of which may have nulls.
//!
//! ```
//! use upsweep_group::{Error, Gpu, Grouper};
//!
//! // SELECT shop, sum(price) GROUP BY shop
//! let gpu = Gpu::open_blocking()?;
//! let (shops, prices) = (gpu.upload(&[7u32, 3, 7, 5])?, gpu.upload(&[1f32, 2.0, 3.0, 4.0])?);
//! let ids = gpu.zeros::<u32>(4)?;
//! let (names, sums) = (gpu.with_capacity::<u32>(100)?, gpu.with_capacity::<f32>(100)?);
//!
//! let grouper = Grouper::new(&gpu)?;
//! gpu.run(&grouper.group(&shops, &ids, None).unique(0, &names).plan()?);
//! gpu.run(&grouper.totals(&ids, names.count()).sum(&prices, &sums).plan()?);
//! assert_eq!(gpu.read_blocking(&names)?, [7, 3, 5]);
//! assert_eq!(gpu.read_blocking(&sums)?, [4.0, 2.0, 4.0]);
//! # Ok::<(), Error>(())
//! ```

// The builders are in `group`, `totals`, `join` and `sort`. They check their columns through `column`, and `pack` turns
// those into keys of whole words. `table` finds equal keys, `tally` adds up each group's rows, and `members` lists
// them.

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod catalog;
mod column;
mod group;
pub mod host;
mod join;
mod members;
mod pack;
mod sort;
mod stream;
mod table;
mod tally;
mod totals;
mod tuning;

#[doc(hidden)]
pub use catalog::variants;
pub use column::{Column, KeyColumns};
pub use group::{Group, Grouper};
pub use join::{Join, Joiner, NONE};
pub use sort::{TableSort, TableSorter};
pub use totals::Totals;
pub use upsweep_kernels::{
    Array, Bf16, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, Input, IntoSlice,
    Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence, Slice,
    Untyped, View, requirements, wgpu,
};
pub use upsweep_radix_sort::Key;

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::column::column;
    pub use crate::totals::{Total, with_total};
    pub use crate::tuning::GroupTuning;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
