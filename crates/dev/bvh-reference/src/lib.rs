//! CPU references for the tests and the benchmark. [`scenes`] and [`spatial`] serve `upsweep-bvh`, and the rest is a
//! QBVH6 encoder and a CPU walk for `upsweep-bvh-stats`.
//!
//! A test of the statistics describes a [`Tree`] and [`encode`]s it. [`walk_qbvh6`] or [`walk_binary`] then gives the
//! [`Figures`] that the GPU's report must match. The CPU walk computes in `f64`, and shares no logic with the library.

mod binary;
mod bounds;
mod encode;
mod figures;
mod qbvh6;
pub mod scenes;
pub mod spatial;
mod tree;
mod walk;

pub use binary::walk_binary;
pub use bounds::Bounds;
pub use encode::{Header, encode};
pub use figures::Figures;
#[cfg(feature = "obvhs")]
pub use obvhs;
pub use qbvh6::walk_qbvh6;
pub use tree::{Leaves, Quad, Tree};
