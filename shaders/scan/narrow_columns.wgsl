// As columns.wgsl, for rows too short to fill a cache line. The tensor is one matrix of `inner` columns.
// A workgroup loads a chunk of its rows as they lie, and deals them out through workgroup memory, so
// that each thread has a run of UPS_ITEMS rows of one column. With two columns and runs of two:
//
//   thread   0 1 0 1 2 3 2 3 4 5 ...

#import scan/kernel
#import scan/partials
#import workgroup/tile
#import workgroup/load as ups_chunk: Item = UpsItem, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_item
#import workgroup/store as ups_chunk: Item = UpsItem, ITEMS = UPS_ITEMS, place = ups_striped, write = ups_write_result
#import workgroup/exchange as ups_dealt: Item = UpsItem, ITEMS = UPS_ITEMS
#import workgroup/strided_scan as ups_runs: Item = UpsItem, identity = ups_identity, combine = ups_combine

fn ups_read_item(index: u32, i: u32) -> UpsItem {
    return ups_load(index);
}

fn ups_write_result(index: u32, result: UpsItem, i: u32) {
    ups_store(index, result);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_narrow_columns(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let inner = ups_params.inner;
    let chunk = ups_params.first_workgroup + group.x;
    let live = UpsSpan(0u, ups_count() - min(ups_count(), ups_params.first));
    let span = ups_part(live, chunk * ups_params.chunk * inner, ups_params.chunk * inner);
    var items: array<UpsItem, UPS_ITEMS>;
    if span.len > 0u {
        ups_chunk_load(&items, span);
    }
    ups_chunk_pad(&items, span.len, ups_identity());
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_dealt_put_striped(i, items[i]);
    }
    workgroupBarrier();

    // The threads that are left over repeat the last run, and write nothing.
    let runs = UPS_THREADS / inner;
    let run = min(ups_thread / inner, runs - 1u);
    let column = ups_thread % inner;
    var places: array<u32, UPS_ITEMS>;
    var total = ups_identity();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let row = run * UPS_ITEMS + i;
        places[i] = select(row, runs * UPS_ITEMS - 1u - row, UPS_REVERSE) * inner + column;
        items[i] = ups_dealt_tile[places[i]];
        total = ups_combine(total, items[i]);
    }
    let earlier_runs = ups_runs_before(total, inner);
    if UPS_REDUCES {
        if ups_thread / inner == runs - 1u {
            ups_store_partial(chunk * inner + column, ups_combine(earlier_runs, total));
        }
        return;
    }

    if ups_thread / inner < runs {
        var before = ups_combine(ups_seed(chunk * inner + column), earlier_runs);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let through = ups_combine(before, items[i]);
            ups_dealt_tile[places[i]] = ups_result(before, items[i], through);
            before = through;
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        items[i] = ups_dealt_get_striped(i);
    }
    ups_chunk_store(&items, span);
}
