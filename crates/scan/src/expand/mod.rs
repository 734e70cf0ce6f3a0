//! Expansion, the inverse of a compaction: each owner has a count of outputs, and each output learns its owner.
//!
//! [`builder`] has the options and checks the operands. [`job`] then lays out three steps: a reduction sums the counts
//! of each tile of owners, the engine scans those sums, and `expand/expand.wgsl` writes the outputs.

pub(crate) mod builder;
pub(crate) mod job;
