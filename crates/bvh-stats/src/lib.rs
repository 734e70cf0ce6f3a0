//! How good a bounding volume hierarchy is, and whether it is sound, without reading it back.
//!
//! An [`Inspector`] walks a tree of some [`Format`] level by level on the whole GPU, and writes a
//! [`Report`] of a few kilobytes. Any bytes at all give a report, in time proportional to their
//! number.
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
    Array, Context, Count, Error, Gpu, Path, Plan, Requirements, Slice, requirements, wgpu,
};

/// For trees in host memory, on a device that Upsweep opens on first use.
pub mod host {
    use bytemuck::Pod;
    use upsweep_kernels::internal::shared_gpu;

    use crate::{Error, Format, Inspector, Report};

    /// Reports on `tree`, as [`Inspector::inspect_slice`] does.
    ///
    /// # Errors
    /// Those of [`Inspector::inspect_slice`], and [`Error::NoDevice`].
    pub async fn inspect<T: Pod>(format: Format, tree: &[T]) -> Result<Report, Error> {
        let (context, queue) = shared_gpu().await?;
        Inspector::new(context)?.inspect_slice(&queue, format, tree).await
    }
}

/// The blocking twin of [`host`].
#[cfg(not(target_family = "wasm"))]
pub mod blocking {
    use bytemuck::Pod;
    use upsweep_kernels::internal::block_on;

    use crate::{Error, Format, Report, host};

    /// Waits for [`host::inspect`].
    ///
    /// # Errors
    /// Those of [`host::inspect`].
    pub fn inspect<T: Pod>(format: Format, tree: &[T]) -> Result<Report, Error> {
        block_on(host::inspect(format, tree))
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
