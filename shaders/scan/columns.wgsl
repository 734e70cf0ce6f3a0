// Scans along the middle axis of an `[outer, length, inner]` tensor whose `inner` is above 1.
//
// The axis is cut into chunks of rows; see chunk.wgsl. One thread walks down one column of one chunk, and scans it
// serially. Neighbouring threads take neighbouring columns, so their loads and stores are coalesced. If the axis has
// several chunks, the scan takes two passes:
//
//   1. With UPS_REDUCES, each thread writes its column's total to the partials.
//   2. The partials, a shorter tensor of the same kind, are scanned along the same axis.
//   3. Each thread walks its column again from its seed, and stores the results.

// UPS_ITEMS is the number of loads that a thread has in flight.
#needs UPS_THREADS, UPS_ITEMS
#import scan/chunk
#import scan/load
#import scan/partials
#import scan/store

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_columns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // The threads of the grid are numbered by chunk, and within a chunk by column.
    let walker = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let inner = ups_params.inner;
    if walker / inner >= ups_params.chunks {
        return;
    }
    let column = ups_column_of_chunk(walker / inner, walker % inner);
    let rows = column.rows;

    var before = ups_identity();
    if !UPS_REDUCES {
        before = ups_seed(walker);
    }
    var indices: array<u32, UPS_ITEMS>;
    var items: array<UpsItem, UPS_ITEMS>;
    for (var done = 0u; done < rows; done += UPS_ITEMS) {
        // Steps past the end repeat the last row, so that no load sits behind a branch.
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let step = min(done + i, rows - 1u);
            indices[i] = column.top + select(step, rows - 1u - step, UPS_REVERSE) * inner;
            items[i] = ups_load(indices[i]);
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if done + i < rows {
                let through = ups_combine(before, items[i]);
                if !UPS_REDUCES {
                    ups_store(indices[i], ups_result(before, items[i], through));
                }
                before = through;
            }
        }
    }
    if UPS_REDUCES {
        ups_store_partial(walker, before);
    }
}
