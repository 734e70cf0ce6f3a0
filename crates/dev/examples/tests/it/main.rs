//! The examples against the CPU, and their file readers.

mod demo;
mod isosurface;
mod medians;
mod neighbours;
mod obj;
mod splats;
mod tokens;
mod tree_report;
