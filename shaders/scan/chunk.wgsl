// The middle axis of [outer, length, inner] is cut into chunks of rows.

#import core/count

// The live part of one column of a chunk. Its elements lie `inner` apart.
struct UpsColumn {
    top: u32,
    rows: u32,
    starts_line: bool,
}

// `bound_chunk` counts from the first that this dispatch binds.
fn ups_column_of_chunk(bound_chunk: u32, column: u32) -> UpsColumn {
    let chunk = ups_params.first_chunk + bound_chunk;
    let first_row = chunk % ups_params.chunks_per_axis * ups_params.chunk;
    let top = (chunk / ups_params.chunks_per_axis * ups_params.length + first_row) * ups_params.inner + column;
    let count = ups_count();
    let live_rows = ups_div_ceil(count - min(count, top), ups_params.inner);
    let rows = min(min(ups_params.chunk, ups_params.length - first_row), live_rows);
    return UpsColumn(top - ups_params.first, rows, first_row == 0u);
}
