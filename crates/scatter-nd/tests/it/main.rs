//! ScatterND and GatherND against serial loops on the CPU.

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
