//! Scatters and gathers of host slices that block until they are done. They wrap the `async` functions of [`host`],
//! for callers without an executor.

use upsweep_kernels::internal::block_on;

use crate::{Element, Error, GatherOptions, IndexType, ScatterOptions, host};

/// Scatters `updates` into the host slice `data`, and waits for the result. Each tensor is a pair of its elements
/// and its shape. The [crate's front page](crate) has an example.
///
/// # Errors
/// Fails if there is no GPU, if the shapes break [ONNX's rules](crate#onnxs-rules-and-their-errors) or do not match
/// the slices' lengths, or if an index is out of range. [`host::scatter`] has the details.
pub fn scatter<T: Element, I: IndexType>(
    data: (&mut [T], &[usize]),
    indices: (&[I], &[usize]),
    updates: (&[T], &[usize]),
    options: impl Into<ScatterOptions>,
) -> Result<(), Error> {
    block_on(host::scatter(data, indices, updates, options))
}

/// Gathers from the host slice `data`, waits, and returns the output's elements and its shape. Each tensor is a
/// pair of its elements and its shape.
///
/// ```
/// use upsweep_scatter_nd::{GatherOptions, blocking};
///
/// let data = [1u8, 2, 3, 4, 5, 6];
/// let (rows, shape) = blocking::gather((&data, &[3, 2]), (&[-1, 0], &[2, 1]), GatherOptions::new())?;
/// assert_eq!((rows, shape), (vec![5, 6, 1, 2], vec![2, 2]));
/// # Ok::<(), upsweep_scatter_nd::Error>(())
/// ```
///
/// # Errors
/// Fails if there is no GPU, if the shapes break [ONNX's rules](crate#onnxs-rules-and-their-errors) or do not match
/// the slices' lengths, or if an index is out of range. [`host::gather`] has the details.
pub fn gather<T: Element, I: IndexType>(
    data: (&[T], &[usize]),
    indices: (&[I], &[usize]),
    options: GatherOptions,
) -> Result<(Vec<T>, Vec<usize>), Error> {
    block_on(host::gather(data, indices, options))
}
