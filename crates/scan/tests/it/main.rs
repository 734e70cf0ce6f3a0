//! Tests every operation of the crate against a plain CPU reference, on both paths.

mod arguments;
mod broken_subgroups;
mod compaction;
mod contracts;
mod expansion;
mod extremes;
mod fallback;
mod float_keys;
mod floats;
mod host;
mod idle_tiles;
mod lengths;
mod lines;
mod log_sums;
mod operators;
mod packed;
mod reductions;
mod reference;
mod refusals;
mod segments;
mod selection;
mod views;
