//! The functions of [`host`], for callers without an executor.

use upsweep_kernels::internal::block_on;

use crate::{Element, Error, GatherOptions, IndexType, ScatterOptions, host};

/// Waits for [`host::scatter`]. The crate's front page has an example.
///
/// # Errors
/// As there.
pub fn scatter<T: Element, I: IndexType>(
    data: (&mut [T], &[usize]),
    indices: (&[I], &[usize]),
    updates: (&[T], &[usize]),
    options: impl Into<ScatterOptions>,
) -> Result<(), Error> {
    block_on(host::scatter(data, indices, updates, options))
}

/// Waits for [`host::gather`].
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
/// As there.
pub fn gather<T: Element, I: IndexType>(
    data: (&[T], &[usize]),
    indices: (&[I], &[usize]),
    options: GatherOptions,
) -> Result<(Vec<T>, Vec<usize>), Error> {
    block_on(host::gather(data, indices, options))
}
