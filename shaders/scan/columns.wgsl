// Scans along the middle axis of [outer, length, inner] when inner is above 1. The axis is cut
// into chunks of rows; a thread walks one column of one chunk, beside the threads of the
// neighbouring columns. Several chunks make it a reduce-then-scan, as with tiles.

#needs UPS_THREADS, UPS_ITEMS
#import scan/partials

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_columns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let walker = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let inner = ups_params.inner;
    if walker / inner >= ups_params.chunks {
        return;
    }
    let chunks_per_axis = ups_div_ceil(ups_params.length, ups_params.chunk);
    let bound_row = ups_params.first / inner;
    let first_chunk = bound_row / ups_params.length * chunks_per_axis + bound_row % ups_params.length / ups_params.chunk;
    let chunk = first_chunk + walker / inner;
    let first_row = chunk % chunks_per_axis * ups_params.chunk;
    let top = (chunk / chunks_per_axis * ups_params.length + first_row) * inner + walker % inner;
    let count = ups_count();
    let live_rows = ups_div_ceil(count - min(count, top), inner);
    let rows = min(min(ups_params.chunk, ups_params.length - first_row), live_rows);

    var before = ups_identity();
    if !UPS_REDUCES {
        before = ups_seed(walker);
    }
    var indices: array<u32, UPS_ITEMS>;
    var items: array<UpsItem, UPS_ITEMS>;
    for (var done = 0u; done < rows; done += UPS_ITEMS) {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let step = min(done + i, rows - 1u);
            indices[i] = top - ups_params.first + select(step, rows - 1u - step, UPS_REVERSE) * inner;
            items[i] = ups_load(indices[i]);
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if done + i < rows {
                let through = ups_combine(before, items[i]);
                if !UPS_REDUCES {
                    ups_store(indices[i], ups_result(before, items[i], through), 0u);
                }
                before = through;
            }
        }
    }
    if UPS_REDUCES {
        ups_store_partial(walker, before);
    }
}
