// Applies each sorted run of updates, one after another, as far as the run's first cut. runs.wgsl explains runs and
// cuts, and tile.wgsl how threads are laid out. A thread has one position and UPS_COLUMNS columns.
//
// 1. The thread returns unless its position is the head of a run or, with UPS_FOLDS, a cut.
// 2. It starts from the values in its cells or, at a cut, from the identity.
// 3. It walks along the run up to the next cut, loading UPS_BATCH updates at a time and reducing them in order.
// 4. It stores the results in its cells or, if it started at a cut, in `ups_folded`.

#needs UPS_BATCH
#import scatter_nd/runs

@compute @workgroup_size(UPS_THREADS)
fn ups_walk(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = ups_place(group.x, thread);
    if place.position >= place.end {
        return;
    }
    let row = ups_rows[place.position];
    let head = ups_order[place.position];
    let is_head = (place.position == 0u) | (ups_rows[max(place.position, 1u) - 1u] != row);
    let is_cut = UPS_FOLDS && !is_head && place.position % UPS_BLOCK == 0u
        && ups_has_row(place.position + UPS_OVERHANG, row, place.end);
    if !is_head && !is_cut {
        return;
    }

    var cells: array<u32, UPS_COLUMNS>;
    var values: array<vec2u, UPS_COLUMNS>;
    var has_cell = false;
    for (var c = 0u; c < UPS_COLUMNS; c++) { // unroll
        let column = place.column + c * ups_params.strip;
        // The source is split into several windows only when the chunk is a single tuple. So if the head's element
        // is in the window, so are those of the whole run.
        let is_live = column < ups_params.width && ups_is_in_source(ups_in_slices(head, column));
        cells[c] = select(UPS_NONE, ups_cell_of(ups_in_data(row, column)), is_live);
        values[c] = select(ups_load_cell(select(cells[c], 0u, is_cut | (cells[c] == UPS_NONE))), UPS_IDENTITY, is_cut);
        has_cell |= cells[c] != UPS_NONE;
    }

    let next_block = (place.position / UPS_BLOCK + 1u) * UPS_BLOCK;
    let is_cut_there = ups_has_row(next_block + UPS_OVERHANG, row, place.end);
    // A thread without a cell takes no steps. An early `return` instead makes wide rows 5% slower on an H100.
    let end = select(0u, min(next_block + select(UPS_OVERHANG, 0u, is_cut_there), place.end), has_cell);
    var first = place.position;
    while first < end {
        // All the loads of a batch are issued before its first update is applied, which hides their latency.
        let stop = min(first + UPS_BATCH, end);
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
        if ups_rows[stop - 1u] != row {
            break;
        }
        first = stop;
    }

    for (var c = 0u; c < UPS_COLUMNS; c++) { // unroll
        if cells[c] != UPS_NONE && is_cut {
            ups_folded[ups_folded_at(place.position, place.column + c * ups_params.strip)] = values[c];
        } else if cells[c] != UPS_NONE {
            ups_store_cell(cells[c], values[c]);
        }
    }
}
