//! Every operation against a plain CPU reference, on both paths.

mod arguments;
mod broken_subgroups;
mod compaction;
mod contracts;
mod fallback;
mod lengths;
mod operators;
mod reference;
mod segments;
