//! A mean is a sum, a count of each row's tuples, and a division.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Planner, Range};

use super::matrix::{GRAIN, MARGIN};
use super::words::fill;
use super::{Matrix, Tuples};
use crate::Error;
use crate::element::Format;
use crate::kernels::{self, MeanParams, THREADS};
use crate::method::Method;

pub(crate) fn lay_out_mean(
    planner: &mut Planner<'_>,
    tuples: &Tuples<'_>,
    sums: &Matrix,
    sum: Method,
) -> Result<(), Error> {
    let (shapes, width) = (tuples.shapes, u64::from(sums.width));
    if shapes.data_len() == 0 {
        return tuples.move_slices(planner, &[]);
    }
    let counts = planner.scratch(shapes.rows.into());
    fill(planner, counts, [0; 2])?;
    let counted = Matrix { format: Format::WORD, width: 1, data: counts, slices: Range::NONE };
    tuples.move_slices(planner, &[(&counted, Method::Count), (sums, sum)])?;

    // A window's counts take at most a word an element.
    let element_size = sums.format.bytes().max(4);
    for (first, len) in planner.windows(shapes.data_len(), GRAIN, element_size, MARGIN)? {
        let target = sums.window(sums.data, first, len);
        let counts = counts.part(4 * (first / width), 4 * (len / width + 2));
        let params = MeanParams {
            width: sums.width,
            first_column: (first % width) as u32,
            counts_at: counts.at(),
            target_len: target.len,
            target_at: target.range.at(),
            zero: 0,
        };
        let bindings = [("ups_counts", counts), ("ups_target", target.range)];
        planner.dispatch(
            kernels::mean(sums.format),
            workgroups(len, THREADS)?,
            &params,
            &bindings,
        )?;
    }
    Ok(())
}
