//! Tests histograms against a plain loop on the CPU, on both paths.

mod edges;
mod reference;
mod shapes;
mod weights;
