//! Tests every operation against a stable sort on the CPU, on both paths.

mod arguments;
mod broken_subgroups;
mod decoding;
mod picks;
mod sampling;
