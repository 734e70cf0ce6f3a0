//! Lists the dispatches of a mean, which sums the updates, counts the tuples of each row, and divides.
//!
//! An `f32` or `f64` is summed in its own cell, by an ordinary scatter. Any other type would overflow or stop
//! growing there, so its updates are added to exact sums in scratch. Those sums can be several times as large as
//! the data. To bound the scratch, the data is handled one window at a time, with a pass over all the tuples for
//! each.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Range};

use super::matrix::{MARGIN, Matrix, WINDOW_ALIGNMENT, Window};
use super::tuples::{Moves, Tuples};
use crate::element::Format;
use crate::kernels::{self, MeanParams, THREADS};
use crate::method::Method;
use crate::{Error, catalog};

/// The job of a scatter with [`Reduction::Mean`](crate::Reduction::Mean).
pub(crate) struct Mean<'a> {
    pub(crate) tuples: &'a Tuples<'a>,
    pub(crate) matrix: Matrix,
    /// The method that sums the updates.
    pub(crate) sum: Method,
    /// Whether a cell's original value is one of its terms.
    pub(crate) counts_original: bool,
}

impl Job for Mean<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { tuples, matrix, sum, counts_original } = self;
        let (shapes, width) = (tuples.shapes, u64::from(matrix.width));
        if shapes.data_len() == 0 {
            // There is nothing to move, but the indices must still be checked for the status.
            return planner.run(Moves(tuples, &[]));
        }
        if shapes.elements.is_some() {
            // The kernel that counts then depends on the length of the axis.
            planner.prepare(catalog::for_counting(planner.profile()));
        }
        let counts = planner.scratch(shapes.rows.into());
        planner.fill(counts, [0; 2])?;
        let counting = (Matrix::new(Format::WORD, 1, counts, Range::NONE), Method::Count);

        // A window's cells, its sums and its counts must each fit a binding. The counts take at most a word per
        // cell.
        let sum_words = kernels::exact_sum_words(matrix.format).map(u64::from);
        let element_size = sum_words.map_or(matrix.format.bytes().max(4), |words| 4 * words);
        let windows = planner.windows(shapes.data_len(), WINDOW_ALIGNMENT, element_size, MARGIN)?;
        let longest = windows.iter().map(|&(_, len)| len).max().unwrap_or(0);
        let sums_scratch = sum_words.map(|words| planner.scratch(longest * words));
        if sums_scratch.is_none() {
            planner.run(Moves(tuples, &[counting, (matrix, sum)]))?;
        }

        for (first, len) in windows {
            let target = matrix.window(matrix.data, first, len);
            let sums = sums_scratch.map(|sums_scratch| sums_scratch.part(0, len * element_size));
            if let Some(range) = sums {
                planner.fill(range, [0; 2])?;
                let adding = (Matrix { sums: Some(Window { range, ..target }), ..matrix }, sum);
                // The pass for the first window also counts the tuples of all the rows.
                let moves = if first == 0 { &[counting, adding][..] } else { &[adding] };
                planner.run(Moves(tuples, moves))?;
            }
            let params = MeanParams {
                width: matrix.width,
                first_column: (first % width) as u32,
                counts: counts.part(4 * (first / width), 4 * (len / width + 2)),
                own_terms: counts_original.into(),
                sums: sums.unwrap_or(Range::NONE),
                target_len: target.len,
                target: target.range,
                zero: 0,
            };
            planner.dispatch(kernels::mean(matrix.format), workgroups(len, THREADS)?, &params)?;
        }
        Ok(())
    }
}
