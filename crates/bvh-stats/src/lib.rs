//! Measures the quality of a bounding volume hierarchy and checks it for faults, without reading it back from the
//! GPU.
//!
//! An [`Inspector`] walks a tree of a given [`Format`] level by level, and writes a [`Report`] of a few kilobytes.
//! The report has node counts, depths, the cost by the surface area heuristic (SAH), and any [faults](FaultKind).
//! The walk is safe on damaged trees: any bytes at all give a report, in time proportional to their number.
//!
//! ```
//! use upsweep_bvh_stats::{BinaryNode, Format, blocking};
//!
//! let nodes = [
//!     BinaryNode { lower: [0.0; 3], upper: [2.0; 3], first: 1, count: 0 },
//!     BinaryNode { lower: [0.0; 3], upper: [1.0; 3], first: 0, count: 3 },
//!     BinaryNode { lower: [1.0; 3], upper: [2.0; 3], first: 3, count: 1 },
//! ];
//! let report = blocking::inspect(Format::binary(), &nodes)?;
//! assert!(report.is_sound());
//! assert_eq!((report.leaves, report.leaf_items, report.sah_total()), (2, 4, 1.5));
//! # Ok::<(), upsweep_bvh_stats::Error>(())
//! ```

// `inspector` checks the arguments, and `kernels` lists the dispatches. The shaders fill in a `raw::RawReport`,
// which `report` decodes. The shaders are in shaders/bvh_stats: start at walk.wgsl.

mod area;
mod fault;
mod format;
mod inspector;
mod kernels;
mod node_layout;
mod raw;
mod report;

pub use fault::{Fault, FaultKind};
pub use format::{BinaryNode, Format};
pub use inspector::{Inspection, Inspector};
#[doc(hidden)]
pub use kernels::variants;
pub use node_layout::{Leaves, NodeLayout};
pub use report::Report;
pub use upsweep_kernels::{
    Array, Context, Count, CountOutput, Dispatch, Error, Gpu, Indices, IntoSlice, Kernel, Operand,
    Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence, Slice, Untyped,
    requirements, wgpu,
};

/// Inspects trees in host memory, on a device that Upsweep opens on first use and then keeps.
pub mod host {
    use bytemuck::Pod;
    use upsweep_kernels::internal::shared_gpu;

    use crate::{Error, Format, Inspector, Report};

    /// Uploads `tree`, walks it and returns the report. To use a device of your own, call
    /// [`Inspector::inspect_slice`].
    ///
    /// # Errors
    /// Fails if there is no GPU, if `format` is invalid, if the tree is too large for the device, or if the device
    /// is lost. A faulty tree is not an error: see [`Report::faults`].
    pub async fn inspect<T: Pod>(format: Format, tree: &[T]) -> Result<Report, Error> {
        let (context, queue) = shared_gpu().await?;
        Inspector::new(context)?.inspect_slice(&queue, format, tree).await
    }
}

/// Inspects trees in host memory and blocks until the report is ready, for callers without an executor.
#[cfg(not(target_family = "wasm"))]
pub mod blocking {
    use bytemuck::Pod;
    use upsweep_kernels::internal::block_on;

    use crate::{Error, Format, Report, host};

    /// Calls [`host::inspect`] and waits for the report.
    ///
    /// # Errors
    /// Fails if there is no GPU, if `format` is invalid, if the tree is too large for the device, or if the device
    /// is lost. A faulty tree is not an error: see [`Report::faults`].
    pub fn inspect<T: Pod>(format: Format, tree: &[T]) -> Result<Report, Error> {
        block_on(host::inspect(format, tree))
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
