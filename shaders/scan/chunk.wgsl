// The geometry of a scan or a reduction along the middle axis of an `[outer, length, inner]` tensor. Think of the
// tensor as `outer` matrices of `length` rows and `inner` columns, in which each column is a line. To get enough
// parallel work, each matrix is cut into `chunks_per_axis` chunks of `chunk` rows. columns.wgsl and reduce/lines.wgsl
// work on one column of one chunk at a time.

#import core/count

// The live part of one column of a chunk. Its elements lie `inner` apart.
struct UpsColumn {
    // The index of its first element, from the start of this dispatch's bindings.
    top: u32,
    // The number of its elements that lie within the count.
    rows: u32,
    // Whether the chunk is the first of its matrix.
    starts_line: bool,
}

// `bound_chunk` counts from the first chunk that this dispatch binds.
fn ups_column_of_chunk(bound_chunk: u32, column: u32) -> UpsColumn {
    let chunk = ups_params.first_chunk + bound_chunk;
    let first_row = chunk % ups_params.chunks_per_axis * ups_params.chunk;
    let top = (chunk / ups_params.chunks_per_axis * ups_params.length + first_row) * ups_params.inner + column;
    let count = ups_count();
    let live_rows = ups_div_ceil(count - min(count, top), ups_params.inner);
    let rows = min(min(ups_params.chunk, ups_params.length - first_row), live_rows);
    return UpsColumn(top - ups_params.first, rows, first_row == 0u);
}
