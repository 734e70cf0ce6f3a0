//! Reorders a chunk by the region of the data that its updates go to; see `bin.wgsl`.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Planner, Profile};

use super::Matrix;
use super::tuples::Chunk;
use super::words::fill;
use crate::Error;
use crate::kernels::{self, BIN_ITEMS, BINS, BinParams, THREADS};
use crate::method::Method;

/// Wider slices fill a good part of a cache line by themselves.
const MAX_WIDTH: u32 = 4;
/// Fewer updates than one for so many rows have no trips to memory to share.
const MAX_ROWS_PER_TUPLE: u32 = 32;

pub(super) fn may_pay(profile: &Profile, matrix: &Matrix, chunk: &Chunk, method: Method) -> bool {
    method.can_bin(matrix.format)
        && matrix.width <= MAX_WIDTH
        && matrix.data.size() >= profile.tuning.scatter.bins_from
        && chunk.count.limit >= chunk.row_count / MAX_ROWS_PER_TUPLE
}

/// Moves the chunk through bins if its rows turn out to be strewn, and as it is otherwise.
pub(super) fn move_chunk(
    planner: &mut Planner<'_>,
    matrix: &Matrix,
    chunk: &Chunk,
    method: Method,
) -> Result<(), Error> {
    let (limit, slice_bytes) = (chunk.count.limit, matrix.slice_bytes());
    let tuples = u64::from(limit);
    let source = matrix.slices.part(u64::from(chunk.first) * slice_bytes, tuples * slice_bytes);
    let tally = planner.scratch((2 * BINS + 1).into());
    let (rows, slices) = (planner.scratch(tuples), planner.scratch(source.size() / 4));
    let next_counts = planner.private(2);

    fill(planner, tally, [0; 2])?;
    let params = BinParams {
        count_at: chunk.count.word.at_or_none(),
        count_limit: limit,
        rows_per_bin_log2: chunk.row_count.div_ceil(BINS).next_power_of_two().ilog2(),
        width: matrix.width,
        source_at: source.at(),
    };
    let bindings = [
        ("ups_count_word", chunk.count.word),
        ("ups_rows", chunk.rows),
        ("ups_source", source),
        ("ups_tally", tally),
        ("ups_binned_rows", rows),
        ("ups_binned_slices", slices),
        ("ups_next_counts", next_counts),
    ];
    for variant in kernels::bins() {
        planner.dispatch(variant, workgroups(tuples, THREADS * BIN_ITEMS)?, &params, &bindings)?;
    }

    let [direct, binned] = [0, 4].map(|at| Counted { word: next_counts.part(at, 4), limit });
    matrix.move_chunk(planner, &Chunk { count: direct, ..*chunk }, method)?;
    let chunk = Chunk { first: 0, count: binned, rows, is_binned: true, ..*chunk };
    Matrix { slices, ..*matrix }.move_chunk(planner, &chunk, method)
}
