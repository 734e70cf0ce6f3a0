// Applies updates one after another. The rows are sorted stably, so each row's tuples form a run in
// their first order. The thread at the head of a run owns its cells, and walks the run.
//
// A thread's loop has a bound, because lavapipe leaves long loops silently. Positions fall into
// spans of UPS_SPAN. The first dispatch takes each run to the end of the span after its head's. Each
// later dispatch takes one more span, for the one run that may have come that far.

#needs UPS_BATCH, UPS_BLOCK, UPS_SPAN
#import scatter_nd/tile
#import scatter_nd/reduce/*
#import scatter_nd/target/*

// The order is free, so ups_fold has reduced each block that lies within one run, and the walk
// takes such a block in one step. Only with one column a thread.
override UPS_FOLDS: bool = false;

@group(0) @binding(6) var<storage, read_write> ups_folded: array<vec2u>;

fn ups_is_foldable(first: u32, end: u32) -> bool {
    return first % UPS_BLOCK == 0u && first + UPS_BLOCK <= end && ups_rows[first] == ups_rows[first + UPS_BLOCK - 1u];
}

// Here a position is a block.
@compute @workgroup_size(UPS_THREADS)
fn ups_fold(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = ups_place(group.x, thread);
    let first = place.position * UPS_BLOCK;
    if !ups_is_foldable(first, place.end) {
        return;
    }
    var value = UPS_IDENTITY;
    for (var position = first; position < first + UPS_BLOCK; position++) {
        value = ups_reduce(value, ups_load_source(ups_in_slices(ups_order[position], place.column)));
    }
    ups_folded[place.position * ups_params.width + place.column] = value;
}

// Where the walk from `position` stops at the latest, or 0 if none starts there.
fn ups_walk_end(position: u32, row: u32) -> u32 {
    if ups_params.first_position == 0u {
        let is_head = (position == 0u) | (ups_rows[max(position, 1u) - 1u] != row);
        return select(0u, (position / UPS_SPAN + 2u) * UPS_SPAN, is_head);
    }
    let is_unfinished = position == ups_params.first_position && ups_rows[position - UPS_SPAN - 1u] == row;
    return select(0u, position + UPS_SPAN, is_unfinished);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_walk(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = ups_place(group.x, thread);
    if place.position >= place.end {
        return;
    }
    let row = ups_rows[place.position];
    let head = ups_order[place.position];
    let end = min(ups_walk_end(place.position, row), place.end);
    if end == 0u || row == ups_params.row_count {
        return;
    }

    var cells: array<u32, UPS_COLUMNS>;
    var values: array<vec2u, UPS_COLUMNS>;
    for (var c = 0u; c < UPS_COLUMNS; c++) { // unroll
        let column = place.column + c * ups_params.strip;
        // Only a chunk of one tuple has several source windows, so the head speaks for the run.
        let is_live = column < ups_params.width && ups_is_in_source(ups_in_slices(head, column));
        cells[c] = select(UPS_NONE, ups_cell_of(ups_in_data(row, column)), is_live);
        values[c] = ups_load_cell(select(cells[c], 0u, cells[c] == UPS_NONE));
    }

    var first = place.position;
    while first < end {
        if UPS_FOLDS && ups_is_foldable(first, end) && ups_rows[first] == row {
            values[0] = ups_reduce(values[0], ups_folded[first / UPS_BLOCK * ups_params.width + place.column]);
            first += UPS_BLOCK;
            continue;
        }
        // A batch's loads are all under way before its first update is applied.
        let next_block = select(UPS_NONE, (first / UPS_BLOCK + 1u) * UPS_BLOCK, UPS_FOLDS);
        let stop = min(first + UPS_BATCH, min(next_block, end));
        var in_run: array<bool, UPS_BATCH>;
        var updates: array<array<vec2u, UPS_COLUMNS>, UPS_BATCH>;
        for (var i = 0u; i < UPS_BATCH; i++) { // unroll
            let position = min(first + i, stop - 1u);
            in_run[i] = (first + i < stop) & (ups_rows[position] == row);
            let tuple = select(head, ups_order[position], in_run[i]);
            for (var c = 0u; c < UPS_COLUMNS; c++) { // unroll
                updates[i][c] = ups_load_source(ups_in_slices(tuple, place.column + c * ups_params.strip));
            }
        }
        for (var i = 0u; i < UPS_BATCH; i++) { // unroll
            if in_run[i] {
                for (var c = 0u; c < UPS_COLUMNS; c++) { // unroll
                    values[c] = ups_reduce(values[c], updates[i][c]);
                }
            }
        }
        first = select(end, stop, ups_rows[stop - 1u] == row);
    }

    for (var c = 0u; c < UPS_COLUMNS; c++) { // unroll
        if cells[c] != UPS_NONE {
            ups_store_cell(cells[c], values[c]);
        }
    }
}
