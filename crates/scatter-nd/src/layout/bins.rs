//! Partitions a chunk's updates by the region of the data that they go to, so that they share cache lines.
//! `bin.wgsl` explains how.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Profile};

use super::matrix::{Chunk, Matrix, Move};
use crate::Error;
use crate::kernels::{self, BINNING, BINS, BinParams};
use crate::method::Method;
use crate::pass::Locality;
use crate::shapes::Shapes;
use crate::tuning::ScatterTuning;

/// The widest rows that are binned, in words. A wider row uses a good part of a cache line by itself.
const MAX_WIDTH: u32 = 4;
/// With more rows than this for each tuple, the updates are too sparse to share cache lines even when binned.
const MAX_ROWS_PER_TUPLE: u32 = 32;

/// Whether the sizes suggest that binning will speed up a move of `tuples` tuples. The GPU makes the final decision
/// from the indices.
pub(super) fn is_worth_binning(
    profile: &Profile,
    shapes: &Shapes,
    tuples: u32,
    (matrix, method): (Matrix, Method),
) -> bool {
    let reached_bytes = u64::from(shapes.reach()) * matrix.slice_bytes();
    method.can_bin(matrix.format)
        && matrix.width <= MAX_WIDTH
        && reached_bytes >= profile.tuning::<ScatterTuning>().bins_from
        && tuples >= shapes.rows / MAX_ROWS_PER_TUPLE
}

/// A [`Move`] that goes through bins if its rows turn out to be spread out, and directly otherwise.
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

        // Both moves are recorded. The GPU gives all the tuples to one of them, and a count of zero to the other.
        let [direct, count] =
            [0, 4].map(|at| Counted { word: params.next_counts.part(at, 4), limit });
        planner.run(Move { matrix, chunk: Chunk { count: direct, ..chunk }, method })?;
        let chunk = Chunk {
            first: 0,
            count,
            rows: params.binned_rows,
            locality: Locality::Binned,
            ..chunk
        };
        planner.run(Move {
            matrix: Matrix { slices: params.binned_slices, ..matrix },
            chunk,
            method,
        })
    }
}
