// Sorts short segments, as many as fit a workgroup, by merging runs of 1, 2, 4... elements. An
// element stays with its thread, which tracks its position: in each round it moves past the
// elements of the sibling run that a binary search finds to order before it.

const UPS_TILE = UPS_THREADS * UPS_ITEMS;
const UPS_STAGE_WORDS = UPS_TILE * UPS_KEY_WORDS;

var<private> ups_tile_first: u32;
var<private> ups_keys: array<UpsKey, UPS_ITEMS>;
// A bit for each element that is this workgroup's. Any other is a segment by itself.
var<private> ups_owned: u32;
// Each element's segment within the tile, and its position in that.
var<private> ups_spans: array<UpsSpan, UPS_ITEMS>;
var<private> ups_positions: array<u32, UPS_ITEMS>;

fn ups_origin(i: u32) -> u32 {
    return ups_tile_first + i * UPS_THREADS + ups_thread;
}

fn ups_may_read(i: u32) -> bool {
    return (ups_owned & (1u << i)) != 0u;
}

fn ups_slot(i: u32) -> u32 {
    return ups_spans[i].first + ups_positions[i];
}

fn ups_target(i: u32) -> u32 {
    return ups_origin(i);
}

fn ups_has_target(i: u32) -> bool {
    return ups_may_read(i);
}

// The last segment in low..=high that starts at or before `index`, or else `low`.
fn ups_find_segment(index: u32, first: u32, last: u32) -> u32 {
    var low = first;
    var high = last;
    while low < high {
        let middle = high - (high - low) / 2u;
        if ups_offsets[ups_params.offsets_at + middle] <= index {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return low;
}

// A workgroup owns the short segments that start in its first `local_stride` elements.
fn ups_claim_elements() {
    let count = ups_count();
    var candidates = vec2(0u);
    if UPS_LAYOUT == UPS_OFFSETS {
        candidates.x = ups_find_segment(ups_tile_first, 0u, ups_params.segments - 1u);
        candidates.y = ups_find_segment(ups_tile_first + UPS_TILE, candidates.x, ups_params.segments - 1u);
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let index = ups_origin(i);
        var span: UpsSpan;
        if UPS_LAYOUT == UPS_OFFSETS {
            span = ups_segment(ups_find_segment(index, candidates.x, candidates.y), count);
        } else {
            span = ups_row(index / ups_params.row_length, count);
        }
        let is_owned = span.first - ups_tile_first < ups_params.local_stride
            && span.len <= ups_params.short_length
            && index - span.first < span.len;
        ups_positions[i] = select(0u, index - span.first, is_owned);
        ups_spans[i] = UpsSpan(index - ups_tile_first - ups_positions[i], select(1u, span.len, is_owned));
        ups_owned |= u32(is_owned) << i;
    }
}

fn ups_sibling(i: u32, width: u32) -> u32 {
    return (ups_positions[i] & ~(width - 1u)) ^ width;
}

// Moves UPS_BATCH elements from `first` on. More at once would crowd the registers.
fn ups_merge(width: u32, first: u32) {
    // The slots up to which the sibling run is known to order before, and at which it ends.
    var passed: array<u32, UPS_BATCH>;
    var ends: array<u32, UPS_BATCH>;
    for (var i = 0u; i < UPS_BATCH; i++) { // unroll
        let span = ups_spans[first + i];
        passed[i] = span.first + min(ups_sibling(first + i, width), span.len);
        ends[i] = min(passed[i] + width, span.first + span.len);
    }
    // There are width + 1 outcomes. Allowing for more takes no extra step, and keeps the probes off
    // powers of two, which would all fall in one memory bank.
    for (var outcomes = width + 1u + width * 79u / 128u; outcomes > 1u; outcomes -= outcomes / 2u) {
        for (var i = 0u; i < UPS_BATCH; i++) { // unroll
            let probe = min(passed[i] + outcomes / 2u, ends[i]);
            let other = ups_staged_key(probe - 1u);
            let key = ups_keys[first + i];
            // Ties go to the earlier run.
            let is_later_run = (ups_positions[first + i] & width) != 0u;
            let is_before = ups_is_less(other, key) | (is_later_run & !ups_is_less(key, other));
            passed[i] = select(passed[i], probe, is_before);
        }
    }
    for (var i = 0u; i < UPS_BATCH; i++) { // unroll
        let span = ups_spans[first + i];
        let overtaken = passed[i] - span.first - min(ups_sibling(first + i, width), span.len);
        // Offsets that are out of order can make segments overlap, and runs unsorted.
        ups_positions[first + i] = min((ups_positions[first + i] & ~width) + overtaken, span.len - 1u);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_sort_local(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    ups_tile_first = (ups_params.first_workgroup + group.x) * ups_params.local_stride;
    ups_claim_elements();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_may_read(i) {
            ups_keys[i] = ups_load_key(ups_origin(i));
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_keys[i] = ups_sortable(ups_keys[i]);
    }
    for (var width = 1u; width < ups_params.short_length; width *= 2u) {
        workgroupBarrier();
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            ups_stage_key(ups_slot(i), ups_keys[i]);
        }
        workgroupBarrier();
        for (var batch = 0u; batch < UPS_BATCHES; batch++) { // unroll
            ups_merge(width, batch * UPS_BATCH);
        }
    }
    // A thread overwrites only the elements that it has read itself, so this works in place.
    ups_move_words(false, 0u, select(0u, UPS_KEY_STRIDE, ups_params.keeps_keys != 0u));
    ups_move_words(true, 0u, UPS_VALUE_WORDS);
}
