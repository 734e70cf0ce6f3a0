//! Histograms against a plain loop, on both paths.

mod edges;
mod reference;
mod shapes;
mod weights;
