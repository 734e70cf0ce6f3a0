//! Lists the dispatches of a scatter or a gather, for tensors that may be larger than a binding.
//!
//! [`Moves`] is the job that every operation runs. It takes the tuples in *chunks*, whose indices and slices each
//! fit a binding. For each chunk it
//!
//! 1. resolves the tuples to rows, unless the kernels of step 3 can read the indices themselves (`tuples.rs`);
//! 2. sorts them by row if the method needs that, or partitions them into bins if that is faster (`bins.rs`);
//! 3. moves the slices, with one set of dispatches for each window of the data (`matrix.rs`).
//!
//! The chunks run in order, so splitting the tuples does not change an ordered result. `mean.rs` builds a mean out
//! of several moves, and `copy.rs` copies the data to a separate output.

mod bins;
mod copy;
mod matrix;
mod mean;
mod tuples;

pub(crate) use copy::copy_elements;
pub(crate) use matrix::Matrix;
pub(crate) use mean::Mean;
pub(crate) use tuples::{Indexing, Moves, Tuples};
