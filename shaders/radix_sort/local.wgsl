// Sorts short segments, as many as fit a workgroup.

#import radix_sort/move
#import radix_sort/segments
#import core/search as ups_later_segment: Probe = u32, is_before = ups_starts_by
#import workgroup/stage_plain as ups_stage: WORDS = UPS_TILE*UPS_KEY_WORDS
#import workgroup/sort as ups_merged: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    is_less = ups_key_is_less, put = ups_stage_put, get = ups_stage_get

var<private> ups_tile_first: u32;
// A bit for each element that is this workgroup's. Any other is a segment by itself.
var<private> ups_owned: u32;
const_assert UPS_ITEMS <= 32u;

fn ups_origin(i: u32) -> u32 {
    return ups_tile_first + ups_striped(i);
}

fn ups_may_read(i: u32) -> bool {
    return (ups_owned & (1u << i)) != 0u;
}

fn ups_destination(i: u32) -> u32 {
    return ups_origin(i);
}

fn ups_has_destination(i: u32) -> bool {
    return ups_may_read(i);
}

fn ups_starts_by(segment: u32, index: u32) -> bool {
    return ups_offsets[ups_params.offsets_at + segment] <= index;
}

// The last segment in first..=last that starts at or before `index`, or else `first`.
fn ups_find_segment(index: u32, first: u32, last: u32) -> u32 {
    return ups_later_segment_search(first + 1u, last + 1u, index) - 1u;
}

// A workgroup owns the short segments that start in its first `local_stride` elements.
fn ups_claim_elements(elements: ptr<function, array<ups_merged_Element, UPS_ITEMS>>) {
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
        let position = select(0u, index - span.first, is_owned);
        (*elements)[i].position = position;
        (*elements)[i].segment = UpsSpan(index - ups_tile_first - position, select(1u, span.len, is_owned));
        ups_owned |= u32(is_owned) << i;
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_sort_local(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    ups_tile_first = (ups_params.first_workgroup + group.x) * ups_params.local_stride;
    var elements: array<ups_merged_Element, UPS_ITEMS>;
    ups_claim_elements(&elements);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_may_read(i) {
            elements[i].key = ups_load_key(ups_origin(i));
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        elements[i].key = ups_key_sortable(elements[i].key);
    }
    ups_slots = ups_merged_slots(&elements, ups_params.short_length);
    // A thread overwrites only the elements that it has read itself, so this works in place.
    ups_move_words(false, 0u, select(0u, UPS_KEY_STRIDE, ups_params.keeps_keys != 0u));
    ups_move_words(true, 0u, UPS_PAYLOAD_WORDS);
}
