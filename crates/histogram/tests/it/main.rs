//! Tests histograms against a plain loop on the CPU, on both paths.

mod edges;
mod ranges;
mod reference;
mod shapes;
mod weights;
mod wide;
