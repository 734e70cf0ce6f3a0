//! Prefix scans: whole, by segments, by key, and along an axis. The shaders are in `shaders/scan`.
//!
//! [`builder`] has the options, and chooses how to run:
//!
//! - A whole scan, or one by head flags, keys or rows, is a job of the engine.
//! - A scan by offsets first turns them into head flags, with [`offsets`].
//! - A scan along an axis other than the last has kernels of its own, which [`columns`] dispatches.

pub(crate) mod builder;
mod columns;
pub(crate) mod offsets;
