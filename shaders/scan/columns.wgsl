// Scans along the middle axis of [outer, length, inner] when inner is above 1. The axis is cut
// into chunks of rows; a thread walks one column of one chunk, beside the threads of the
// neighbouring columns. Several chunks make it a reduce-then-scan, as with tiles.

#needs UPS_THREADS, UPS_ITEMS
#import scan/chunk
#import scan/kernel
#import scan/partials

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_columns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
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
