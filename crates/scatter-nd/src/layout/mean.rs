//! A mean is a sum, a count of each row's tuples, and a division.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Range};

use super::matrix::{GRAIN, MARGIN, Matrix};
use super::tuples::{Moves, Tuples};
use crate::Error;
use crate::element::Format;
use crate::kernels::{self, MeanParams, THREADS};
use crate::method::Method;

pub(crate) struct Mean<'a> {
    pub(crate) tuples: &'a Tuples<'a>,
    pub(crate) sums: Matrix,
    pub(crate) sum: Method,
    /// Whether a cell's original value is one of its terms.
    pub(crate) counts_original: bool,
}

impl Job for Mean<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { tuples, sums, sum, counts_original } = self;
        let (shapes, width) = (tuples.shapes, u64::from(sums.width));
        if shapes.data_len() == 0 {
            return planner.run(Moves(tuples, &[]));
        }
        let counts = planner.scratch(shapes.rows.into());
        planner.fill(counts, [0; 2])?;
        let counted = Matrix { format: Format::WORD, width: 1, data: counts, slices: Range::NONE };
        planner.run(Moves(tuples, &[(counted, Method::Count), (sums, sum)]))?;

        // A window's counts take at most a word an element.
        let element_size = sums.format.bytes().max(4);
        for (first, len) in planner.windows(shapes.data_len(), GRAIN, element_size, MARGIN)? {
            let target = sums.window(sums.data, first, len);
            let counts = counts.part(4 * (first / width), 4 * (len / width + 2));
            let params = MeanParams {
                width: sums.width,
                first_column: (first % width) as u32,
                counts,
                own_terms: counts_original.into(),
                target_len: target.len,
                target: target.range,
                zero: 0,
            };
            planner.dispatch(kernels::mean(sums.format), workgroups(len, THREADS)?, &params)?;
        }
        Ok(())
    }
}
