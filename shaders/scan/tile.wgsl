// The steps on one tile. It lives in registers, which a GPU has far more of than workgroup memory,
// with neighbouring threads on neighbouring elements. To be scanned it passes through workgroup
// memory a round at a time, where a thread takes a run of consecutive elements:
//
//   memory      0 1 2 3 0 1 2 3 0 1 2 3 | 0 1 2 3 ...      (the thread that touches each element)
//   ups_round   0 0 0 1 1 1 2 2 2 3 3 3 | 0 0 0 1 ...      (or from the far end, going backwards)

const UPS_TILE = UPS_THREADS * UPS_ITEMS;
const UPS_ROUND = UPS_THREADS * UPS_RUN_LENGTH;

@group(0) @binding(6) var<storage, read_write> ups_total: array<u32>;

var<workgroup> ups_round: array<UpsItem, UPS_ROUND>;
var<private> ups_items: array<UpsItem, UPS_ITEMS>;
// A word that the store needs besides the result.
var<private> ups_prefetched: array<u32, UPS_ITEMS>;

// Where a tile starts within this dispatch's bindings, and how many live elements it has.
struct UpsSpan {
    first: u32,
    len: u32,
}

fn ups_span(tile: u32, count: u32) -> UpsSpan {
    let first = tile * UPS_TILE;
    return UpsSpan(first, min(count - min(count, ups_params.first + first), UPS_TILE));
}

// Where this thread's i-th item lies in the tile.
fn ups_slot(i: u32) -> u32 {
    let slot = i * UPS_THREADS + ups_thread;
    return select(slot, UPS_TILE - 1u - slot, UPS_REVERSE);
}

// All loads are issued before any is used, so none of them sits behind a branch of its own.
fn ups_load_tile(span: UpsSpan) {
    if span.len > 0u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let index = span.first + min(ups_slot(i), span.len - 1u);
            ups_items[i] = ups_load(index);
            ups_prefetched[i] = ups_prefetch(index);
        }
    }
    if span.len < UPS_TILE {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if ups_slot(i) >= span.len {
                ups_items[i] = ups_identity();
            }
        }
    }
}

// Scans the round in workgroup memory, after `carry`, and returns the next round's carry.
fn ups_scan_round(carry: UpsItem) -> UpsItem {
    workgroupBarrier();
    var run: array<UpsItem, UPS_RUN_LENGTH>;
    var total = ups_identity();
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        run[i] = ups_round[ups_thread * UPS_RUN_LENGTH + i];
        total = ups_combine(total, run[i]);
    }
    let scanned = ups_workgroup_scan(total);
    var before = ups_combine(carry, scanned.before);
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        let through = ups_combine(before, run[i]);
        ups_round[ups_thread * UPS_RUN_LENGTH + i] = ups_result(before, run[i], through);
        before = through;
    }
    workgroupBarrier();
    return ups_combine(carry, scanned.total);
}

// Replaces the items by their results as if the tile were the first, and returns its total.
fn ups_scan_tile() -> UpsItem {
    var carry = ups_identity();
    for (var round = 0u; round < UPS_ROUNDS; round++) { // unroll
        for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
            ups_round[i * UPS_THREADS + ups_thread] = ups_items[round * UPS_RUN_LENGTH + i];
        }
        carry = ups_scan_round(carry);
        for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
            ups_items[round * UPS_RUN_LENGTH + i] = ups_round[i * UPS_THREADS + ups_thread];
        }
    }
    return carry;
}

fn ups_store_tile(span: UpsSpan, before_tile: UpsItem) {
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_slot(i) < span.len {
            ups_store(span.first + ups_slot(i), ups_combine(before_tile, ups_items[i]), ups_prefetched[i]);
        }
    }
}

fn ups_store_total(total: UpsItem) {
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        if ups_is_leader && word < ups_params.total_words {
            ups_total[ups_params.total_at + word] = total[word];
        }
    }
}
