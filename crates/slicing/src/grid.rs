//! Workgroup counts.

use crate::{Error, non_zero};

/// The workgroups that cover `elements`.
///
/// # Errors
/// `elements_per_workgroup` is zero, or the count does not fit a `u32`.
pub fn workgroups(elements: u64, elements_per_workgroup: u32) -> Result<u32, Error> {
    let count = elements.div_ceil(non_zero(elements_per_workgroup, "elements_per_workgroup")?);
    u32::try_from(count).map_err(|_| Error::Overflow("the workgroup count"))
}

/// A 2-D grid in which workgroup `(i, j)` has the linear index `j * x + i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// Workgroups in a row.
    pub x: u32,
    /// Rows.
    pub y: u32,
}

/// Folds a workgroup count into the fewest rows. The grid has fewer than `y` spare workgroups.
///
/// # Errors
/// `max_workgroups` is zero, or the count exceeds its square.
pub fn fold(workgroups: u32, max_workgroups: u32) -> Result<Grid, Error> {
    non_zero(max_workgroups, "max_workgroups")?;
    let y = workgroups.div_ceil(max_workgroups).max(1);
    if y > max_workgroups {
        return Err(Error::Overflow("the workgroup count"));
    }
    Ok(Grid { x: workgroups.div_ceil(y), y })
}
