//! Reductions, with any operator or for argmin, argmax and bounding boxes. The shaders are in `shaders/reduce`.
//!
//! [`builder`] and [`extremes`] are the two builders. They share the options in [`grouping`], which cut the input into
//! lines that each get one [`result`]. How a reduction runs depends on its lines:
//!
//! | Lines | Dispatched by | Kernel |
//! |---|---|---|
//! | the whole input, for `Reduce` | [`total`], through the engine | the first pass of `scan/two_pass.wgsl` |
//! | along an axis, or the whole input for `Extremum` | [`lines`] | `reduce/lines.wgsl` |
//! | segments | [`segments`] | `reduce/segments.wgsl` |
//! | runs of equal keys | the engine | the scan's kernels, with the tile in `reduce/by_key.wgsl` |

pub(crate) mod builder;
pub(crate) mod extremes;
pub(crate) mod grouping;
pub(crate) mod lines;
pub(crate) mod result;
pub(crate) mod segments;
pub(crate) mod total;
