// Scans down the columns of a matrix whose rows are too short to fill a cache line. There the one thread a column of
// columns.wgsl would waste most of each memory transaction. A tensor of several matrices is taken as one tall matrix
// whose columns have segments. The passes are those of columns.wgsl, but a whole workgroup takes each chunk of rows:
//
//   1. It loads the chunk in the order of memory, and stages it in workgroup memory.
//   2. Each thread takes a strip of UPS_ITEMS consecutive rows of one column, and combines them.
//   3. The strips' totals are scanned down each column. In the first pass, that gives the chunk's totals.
//   4. In the second pass, each thread scans its strip, and the workgroup stores the chunk in the order of memory.
//
// If a chunk can hold whole matrices, no chunk depends on another, and the first pass is left out.
//
// With two columns and strips of two rows, the elements go to these threads:  0 1  0 1  2 3  2 3  4 5 ...

#import core/count
#import scan/load
#import scan/partials
#import scan/store
#import workgroup/tile
#import workgroup/load as ups_chunk: Item = UpsItem, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_item
#import workgroup/store as ups_chunk: Item = UpsItem, ITEMS = UPS_ITEMS, place = ups_striped, write = ups_write_result
#import workgroup/exchange as ups_chunk_stage: Item = UpsItem, ITEMS = UPS_ITEMS
#import workgroup/strided_scan as ups_strips: Item = UpsItem, identity = ups_identity, combine = ups_combine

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
    // Step 1.
    var items: array<UpsItem, UPS_ITEMS>;
    if span.len > 0u {
        ups_chunk_load(&items, span);
    }
    ups_chunk_pad(&items, span.len, ups_identity());
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_chunk_stage_put_striped(i, items[i]);
    }
    workgroupBarrier();

    // Step 2. The threads that are left over repeat the last strip, and write nothing.
    let strips = UPS_THREADS / inner;
    let strip = min(ups_thread / inner, strips - 1u);
    let column = ups_thread % inner;
    var places: array<u32, UPS_ITEMS>;
    var total = ups_identity();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let row = strip * UPS_ITEMS + i;
        places[i] = select(row, strips * UPS_ITEMS - 1u - row, UPS_REVERSE) * inner + column;
        items[i] = ups_chunk_stage_tile[places[i]];
        total = ups_combine(total, items[i]);
    }
    // Step 3.
    let earlier_strips = ups_strips_before(total, inner);
    if UPS_REDUCES {
        if ups_thread / inner == strips - 1u {
            ups_store_partial(chunk * inner + column, ups_combine(earlier_strips, total));
        }
        return;
    }

    // Step 4.
    if ups_thread / inner < strips {
        var before = ups_combine(ups_seed(chunk * inner + column), earlier_strips);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let through = ups_combine(before, items[i]);
            ups_chunk_stage_tile[places[i]] = ups_result(before, items[i], through);
            before = through;
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        items[i] = ups_chunk_stage_get_striped(i);
    }
    ups_chunk_store(&items, span);
}
