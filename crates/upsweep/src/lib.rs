//! GPU primitives for wgpu, natively and in the browser: radix sort, prefix scan, reduction, compaction, top-k,
//! histograms, search, merge, groups, joins, scatter and bounding volume hierarchies.
//!
//! # A first program
//!
//! ```
//! use upsweep::{Error, Gpu, Op, Scanner, Sorter};
//!
//! fn main() -> Result<(), Error> {
//!     let gpu = Gpu::open_blocking()?;
//!     let sizes = gpu.upload(&[30u32, 10, 40, 20])?;
//!
//!     // Planning checks the arguments and compiles the kernels. A plan can then run any number of times.
//!     let sort = Sorter::<u32>::new(&gpu)?.keys(&sizes).plan()?;
//!     let scan = Scanner::<u32>::new(&gpu, Op::Sum)?.exclusive(&sizes).plan()?;
//!
//!     gpu.run(&sort);
//!     assert_eq!(gpu.read_blocking(&sizes)?, [10, 20, 30, 40]);
//!     gpu.run(&scan);
//!     assert_eq!(gpu.read_blocking(&sizes)?, [0, 10, 30, 60]);
//!     Ok(())
//! }
//! ```
//!
//! Every primitive is used in these three steps:
//!
//! 1. Create the primitive, such as a [`Sorter`], for a [`Gpu`]. An application that has its own device passes a
//!    [`Context`] or the `&wgpu::Device` instead.
//! 2. Describe an operation on [`Array`]s, or on [`Slice`]s of any storage buffer. Call `plan`, or add it to a
//!    [`Sequence`] that makes one plan of a whole job. A wrong argument is an [`Error`] here, and never later.
//! 3. Submit the [`Plan`] with [`Gpu::run`], or record it in your own encoder with [`Plan::record`].
//!
//! The package's `examples` folder has whole programs, among them a Gaussian splat renderer and marching cubes.
//!
//! # Modules and features
//!
//! This crate only re-exports. Each module is a crate that can also be used alone: [`radix_sort`] is
//! `upsweep-radix-sort`, and so on. The types that all of them share, and the types that an operation starts from,
//! are also at the root.
//!
//! Each module has a feature with its crate's short name, such as `radix-sort`, and all are on by default. To
//! build only some, turn the defaults off, and name a version of wgpu too:
//!
//! ```toml
//! upsweep = { version = "0.1", default-features = false, features = ["wgpu-31", "backends", "scan"] }
//! ```
//!
//! | Feature | Default | Effect |
//! |---|---|---|
//! | `wgpu-31` | yes | Uses wgpu 31. |
//! | `wgpu-30` | no | Uses wgpu 30, as Bevy 0.20 does. It wins when both are on. |
//! | `backends` | yes | Turns on wgpu's Vulkan, Metal, DX12 and WebGPU backends. |
//! | `ordered` | yes | Adds the scatters of `scatter-nd` that sort their indices first, which build the radix sort. |

pub use upsweep_kernels::{
    Array, Bf16, Columns, Context, Count, CountOutput, Dispatch, Error, F16, Gpu, Indices, Input,
    IntoSlice, Kernel, Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence,
    Slice, Untyped, View, requirements, wgpu,
};

// One module for each crate.
#[cfg(feature = "bvh")]
#[doc(inline)]
pub use upsweep_bvh as bvh;
#[cfg(feature = "bvh-stats")]
#[doc(inline)]
pub use upsweep_bvh_stats as bvh_stats;
#[cfg(feature = "group")]
#[doc(inline)]
pub use upsweep_group as group;
#[cfg(feature = "histogram")]
#[doc(inline)]
pub use upsweep_histogram as histogram;
#[cfg(feature = "radix-sort")]
#[doc(inline)]
pub use upsweep_radix_sort as radix_sort;
#[cfg(feature = "scan")]
#[doc(inline)]
pub use upsweep_scan as scan;
#[cfg(feature = "scatter-nd")]
#[doc(inline)]
pub use upsweep_scatter_nd as scatter_nd;
#[cfg(feature = "search")]
#[doc(inline)]
pub use upsweep_search as search;
#[cfg(feature = "self-check")]
#[doc(inline)]
pub use upsweep_self_check as self_check;
#[cfg(feature = "slicing")]
#[doc(inline)]
pub use upsweep_slicing as slicing;
#[cfg(feature = "top-k")]
#[doc(inline)]
pub use upsweep_top_k as top_k;
#[cfg(feature = "transform")]
#[doc(inline)]
pub use upsweep_transform as transform;
#[cfg(feature = "workgroup")]
#[doc(inline)]
pub use upsweep_workgroup as workgroup;

// The types that an operation starts from. Builders and less common types stay in their modules, where names such
// as `Gather` and `Report` cannot clash.
#[cfg(feature = "bvh")]
pub use upsweep_bvh::{Bvh, Primitives, Walks};
#[cfg(feature = "bvh-stats")]
pub use upsweep_bvh_stats::Inspector;
#[cfg(feature = "group")]
pub use upsweep_group::{Grouper, Joiner, TableSorter};
#[cfg(feature = "histogram")]
pub use upsweep_histogram::{Binner, Bins};
#[cfg(feature = "radix-sort")]
pub use upsweep_radix_sort::{Gatherer, Sorter};
#[cfg(feature = "scan")]
pub use upsweep_scan::{Compactor, Dispatcher, Expander, Extremes, Op, Scanner};
#[cfg(feature = "scatter-nd")]
pub use upsweep_scatter_nd::{Reduction, Scatterer, Tensor};
#[cfg(feature = "search")]
pub use upsweep_search::{Merger, Searcher};
#[cfg(feature = "top-k")]
pub use upsweep_top_k::{QuantileMethod, Sampler, Sampling, Seed, TopK};
#[cfg(feature = "transform")]
pub use upsweep_transform::Transformer;
#[cfg(feature = "workgroup")]
pub use upsweep_workgroup::Collectives;

/// Runs the README's program as a doctest.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// Compiles the guide's code as doctests. The guide is in the repository, and not in the published package.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

/// Compiles the code of the other pages of the manual that have some.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/transforms.md")]
#[doc = include_str!("../../../docs/group.md")]
#[doc = include_str!("../../../docs/scatter-nd.md")]
#[doc = include_str!("../../../docs/bvh.md")]
#[doc = include_str!("../../../docs/bvh-stats.md")]
struct Pages;
