//! Tests of the GPU walk, against the CPU walk in `upsweep-bvh-reference` and against figures worked out by hand.

mod arguments;
mod binary;
mod corruption;
mod faults;
mod figures;
mod hostile;
mod layouts;
mod primitives;
mod support;
