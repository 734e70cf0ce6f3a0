// Counts the values of every digit in one pass over the keys. A thread looks after one value.
// Each workgroup scans its own counts before it adds them to the segment's, so that the sums are
// already the places where each value starts.

var<workgroup> ups_counts: array<atomic<u32>, UPS_MAX_DIGITS * UPS_RADIX>;
var<workgroup> ups_varying: atomic<u32>;
var<workgroup> ups_shared_place: UpsPlace;

fn ups_count_keys(span: UpsSpan) {
    for (var done = ups_thread; done < span.len; done += UPS_THREADS * UPS_ITEMS) {
        var keys: array<UpsKey, UPS_ITEMS>;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            keys[i] = ups_load_key(span.first + min(done + i * UPS_THREADS, span.len - 1u));
        }
        for (var index = 0u; index < ups_digits(); index++) {
            let digit = ups_digit(index);
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                let counter = index * UPS_RADIX + ups_digit_value(digit, keys[i]);
                if done + i * UPS_THREADS < span.len {
                    atomicAdd(&ups_counts[counter], 1u);
                }
            }
        }
    }
}

// Adds up the four digits of one word of the key.
fn ups_report(word: u32, slot: u32, first_key: UpsKey) {
    var counts: UpsItem;
    for (var i = 0u; i < 4u; i++) { // unroll
        counts[i] = atomicLoad(&ups_counts[(4u * word + i) * UPS_RADIX + ups_thread % UPS_RADIX]);
    }
    let starts = ups_workgroup_scan(counts).before;
    var digits_that_vary = 0u;
    for (var i = 0u; i < 4u; i++) { // unroll
        let digit = 4u * word + i;
        if digit < ups_digits() && ups_thread < UPS_RADIX {
            atomicAdd(&ups_state[ups_start_at(slot, digit, ups_thread)], starts[i]);
            digits_that_vary |= u32(counts[i] > 0u && ups_thread != ups_digit_value(ups_digit(digit), first_key)) << digit;
        }
    }
    atomicOr(&ups_varying, digits_that_vary);
    workgroupBarrier();
}

@compute @workgroup_size(UPS_THREADS)
fn ups_histogram(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let workgroup = ups_params.first_workgroup + group.x;
    if ups_is_leader {
        ups_shared_place = ups_locate(workgroup);
        atomicStore(&ups_varying, 0u);
    }
    let place = workgroupUniformLoad(&ups_shared_place);
    // A whole input is shared out evenly; otherwise a workgroup takes one tile.
    var tiles = 1u;
    if UPS_LAYOUT == UPS_WHOLE {
        tiles = ups_div_ceil(ups_div_ceil(place.segment.len, UPS_TILE), ups_params.histogram_workgroups);
    }
    let span = ups_tiles_span(place.segment, workgroup * tiles - place.first_tile, tiles);
    if span.len == 0u {
        return;
    }
    let first_key = ups_load_key(place.segment.first);
    for (var word = ups_thread; word < UPS_MAX_DIGITS * UPS_RADIX; word += UPS_THREADS) {
        atomicStore(&ups_counts[word], 0u);
    }
    for (var word = ups_thread; word < ups_div_ceil(span.len, UPS_TILE) * UPS_RADIX; word += UPS_THREADS) {
        atomicStore(&ups_status[workgroup * tiles * UPS_RADIX + word], UPS_ODD);
    }
    workgroupBarrier();

    ups_count_keys(span);
    workgroupBarrier();

    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        ups_report(word, place.slot, first_key);
    }
    if ups_is_leader {
        atomicOr(&ups_state[ups_slot_at(place.slot) + UPS_SLOT_VARYING], atomicLoad(&ups_varying));
    }
}
