//! The walk on the GPU against a CPU walk and against figures worked out by hand.

mod arguments;
mod binary;
mod corruption;
mod faults;
mod figures;
mod hostile;
mod layouts;
mod primitives;
mod support;
