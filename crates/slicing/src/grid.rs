//! Counts the workgroups for an input, and arranges them as a 2-D grid where one dimension cannot hold them.

use crate::error::{Error, non_zero};

/// Returns the number of workgroups that cover `elements` elements.
///
/// # Errors
/// Fails if `elements_per_workgroup` is zero, or if the number does not fit a `u32`.
pub fn workgroups(elements: u64, elements_per_workgroup: u32) -> Result<u32, Error> {
    let count = elements.div_ceil(non_zero(elements_per_workgroup, "elements_per_workgroup")?);
    u32::try_from(count).map_err(|_| Error::Overflow("the workgroup count"))
}

/// A 2-D grid in which workgroup `(i, j)` has the linear index `j * x + i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// The number of workgroups in a row.
    pub x: u32,
    /// The number of rows.
    pub y: u32,
}

/// Arranges `workgroups` as a grid with the fewest rows, and at most `max_workgroups` in each dimension. The grid
/// may have up to `y - 1` workgroups too many, which the kernel must skip.
///
/// # Errors
/// Fails if `max_workgroups` is zero, or if `workgroups` exceeds its square.
pub fn fold(workgroups: u32, max_workgroups: u32) -> Result<Grid, Error> {
    non_zero(max_workgroups, "max_workgroups")?;
    let y = workgroups.div_ceil(max_workgroups).max(1);
    if y > max_workgroups {
        return Err(Error::Overflow("the workgroup count"));
    }
    Ok(Grid { x: workgroups.div_ceil(y), y })
}
