//! Reorders a chunk by the region of the data that its updates go to; see `bin.wgsl`.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Profile};

use super::chunk::Chunk;
use super::matrix::{Matrix, Move};
use crate::Error;
use crate::kernels::{self, BINNING, BINS, BinParams};
use crate::tuning::ScatterTuning;

/// Wider slices fill a good part of a cache line by themselves.
const MAX_WIDTH: u32 = 4;
/// Fewer updates than one for so many rows have no trips to memory to share.
const MAX_ROWS_PER_TUPLE: u32 = 32;

pub(super) fn may_pay(profile: &Profile, Move { matrix, chunk, method }: Move) -> bool {
    method.can_bin(matrix.format)
        && matrix.width <= MAX_WIDTH
        && matrix.data.size() >= profile.tuning::<ScatterTuning>().bins_from
        && chunk.count.limit >= chunk.row_count / MAX_ROWS_PER_TUPLE
}

/// A move through bins if the rows turn out to be strewn, and as it is otherwise.
pub(super) struct Binned(pub(super) Move);

impl Job for Binned {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Move { matrix, chunk, method } = self.0;
        let (limit, slice_bytes) = (chunk.count.limit, matrix.slice_bytes());
        let tuples = u64::from(limit);
        let source = matrix.slices.part(u64::from(chunk.first) * slice_bytes, tuples * slice_bytes);
        let params = BinParams {
            count: chunk.count,
            rows_per_bin_log2: chunk.row_count.div_ceil(BINS).next_power_of_two().ilog2(),
            width: matrix.width,
            rows: chunk.rows,
            source,
            bins: planner.scratch((2 * BINS + 1).into()),
            binned_rows: planner.scratch(tuples),
            binned_slices: planner.scratch(source.size() / 4),
            next_counts: planner.private(2),
        };
        planner.fill(params.bins, [0; 2])?;
        for variant in kernels::bins() {
            planner.dispatch(variant, workgroups(tuples, BINNING.tile())?, &params)?;
        }

        let [direct, count] =
            [0, 4].map(|at| Counted { word: params.next_counts.part(at, 4), limit });
        planner.run(Move { matrix, chunk: Chunk { count: direct, ..chunk }, method })?;
        let chunk = Chunk { first: 0, count, rows: params.binned_rows, is_binned: true, ..chunk };
        planner.run(Move {
            matrix: Matrix { slices: params.binned_slices, ..matrix },
            chunk,
            method,
        })
    }
}
