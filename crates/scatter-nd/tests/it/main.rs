//! Tests of scatters and gathers. `harness` runs a case on the GPU, and `reference` gives the expected result from
//! a serial loop on the CPU.

mod bad_indices;
mod bins;
mod elements;
mod errors;
mod floats;
mod gather;
mod harness;
mod host;
mod hot_cells;
mod limits;
mod long_runs;
mod means;
mod plans;
mod reference;
mod shapes;
mod types;
