//! Lays out the dispatches that scatters and gathers share.
//!
//! The tuples are taken in chunks whose indices and slices each fit a binding. Chunks run in order,
//! so cutting them changes no ordered result. Each chunk is resolved to rows, sorted if the method needs
//! that, and then moved, once for each window of the data.

mod bins;
mod chunk;
mod matrix;
mod mean;
mod tuples;
mod words;

pub(crate) use matrix::Matrix;
pub(crate) use mean::Mean;
pub(crate) use tuples::{Indexing, Moves, Tuples};
pub(crate) use words::copy_elements;
