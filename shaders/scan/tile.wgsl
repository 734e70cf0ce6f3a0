// The steps on one tile. It is read and written with neighbouring threads on neighbouring
// elements, and scanned in workgroup memory with UPS_ITEMS consecutive elements to a thread:
//
//   memory      0 1 2 3 0 1 2 3 0 1 2 3      (the thread that touches each element)
//   ups_tile    0 0 0 1 1 1 2 2 2 3 3 3      (or 3 3 3 2 ... going backwards)

const UPS_TILE = UPS_THREADS * UPS_ITEMS;

@group(0) @binding(6) var<storage, read_write> ups_total: array<u32>;

var<workgroup> ups_tile: array<UpsItem, UPS_TILE>;

// Where a tile starts within this dispatch's bindings, and how many live elements it has.
struct UpsSpan {
    first: u32,
    len: u32,
}

fn ups_span(tile: u32, count: u32) -> UpsSpan {
    let first = tile * UPS_TILE;
    return UpsSpan(first, min(count - min(count, ups_params.first + first), UPS_TILE));
}

// All loads are issued before any is used, so none of them may sit behind a branch of its own.
fn ups_load_striped(span: UpsSpan) -> array<UpsItem, UPS_ITEMS> {
    var items: array<UpsItem, UPS_ITEMS>;
    if UPS_KNOB3 == 1u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            items[i] = ups_identity();
            if i * UPS_THREADS + ups_thread < span.len {
                items[i] = ups_load(span.first + i * UPS_THREADS + ups_thread);
            }
        }
        return items;
    }
    if span.len > 0u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            items[i] = ups_load(span.first + min(i * UPS_THREADS + ups_thread, span.len - 1u));
        }
    }
    if span.len < UPS_TILE {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if i * UPS_THREADS + ups_thread >= span.len {
                items[i] = ups_identity();
            }
        }
    }
    return items;
}

fn ups_own_slot(i: u32) -> u32 {
    let slot = ups_thread * UPS_ITEMS + i;
    return select(slot, UPS_TILE - 1u - slot, UPS_REVERSE);
}

// Brings a tile into workgroup memory, and combines this thread's part of it.
fn ups_load_tile(span: UpsSpan) -> UpsItem {
    var items = ups_load_striped(span);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_tile[i * UPS_THREADS + ups_thread] = items[i];
    }
    workgroupBarrier();
    var total = ups_identity();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        total = ups_combine(total, ups_tile[ups_own_slot(i)]);
    }
    return total;
}

// Scans the loaded tile, given all that precedes this thread's part, and stores the results.
fn ups_finish_tile(span: UpsSpan, before_thread: UpsItem) {
    var before = before_thread;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let item = ups_tile[ups_own_slot(i)];
        let through = ups_combine(before, item);
        ups_tile[ups_own_slot(i)] = ups_result(before, item, through);
        before = through;
    }
    workgroupBarrier();
    if span.len == 0u {
        return;
    }
    var prefetched: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        prefetched[i] = ups_prefetch(span.first + min(i * UPS_THREADS + ups_thread, span.len - 1u));
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let slot = i * UPS_THREADS + ups_thread;
        let result = ups_tile[slot];
        if slot < span.len {
            ups_store(span.first + slot, result, prefetched[i]);
        }
    }
}

fn ups_store_total(total: UpsItem) {
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        if ups_thread == 0u && word < ups_params.total_words {
            ups_total[ups_params.total_at + word] = total[word];
        }
    }
}
