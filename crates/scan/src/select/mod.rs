//! Stream compaction: select, partition, unique, run lengths and run numbers. The shader is `select/compact.wgsl`.
//!
//! A compaction is a job of the engine that scans flags instead of values. [`compactor`] and [`filter`] are the entry
//! points, for flags or runs and for a predicate. Both return the one builder in [`builder`], which gives the job the
//! [`parts`] that flag the ends of runs and that write the outputs.

pub(crate) mod builder;
pub(crate) mod compactor;
pub(crate) mod filter;
pub(crate) mod parts;
pub(crate) mod predicate;
