// The local sort for an input of so few short rows that most of the device stays idle, and only a workgroup's latency
// counts. The merge of workgroup/sort.wgsl does more work than that of `batch.wgsl`, but its threads search side by
// side where those merge serially, so it ends sooner.
//
// A workgroup takes as many whole rows as fit its tile, finds each element's slot, and moves the elements there.

#import device/grid
#import radix_sort/move
#import workgroup/stage_plain as ups_stage: WORDS = UPS_TILE*UPS_KEY_WORDS
#import workgroup/sort as ups_merged: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    SKIPS_PADDING = false, is_less = ups_key_is_less, put = ups_stage_put, get = ups_stage_get

// The live elements of this workgroup's rows.
var<private> ups_batch_span: UpsSpan;

// ---- The tile, as `move.wgsl` needs it described ----

// A bit for each of this thread's slots that holds an element and not padding.
var<private> ups_is_element: u32;
const_assert UPS_ITEMS <= 32u;

// Each group of this many threads has a run of consecutive slots.
const UPS_NEIGHBOURS = select(UPS_THREADS, 32u, UPS_THREADS % 32u == 0u);

// A thread loads and stores the same slots.
fn ups_stored_slot(i: u32) -> u32 {
    return (ups_thread / UPS_NEIGHBOURS * UPS_ITEMS + i) * UPS_NEIGHBOURS + ups_thread % UPS_NEIGHBOURS;
}

fn ups_source_index(i: u32) -> u32 {
    return ups_batch_span.first + ups_stored_slot(i);
}

fn ups_may_read(i: u32) -> bool {
    return (ups_is_element & (1u << i)) != 0u;
}

fn ups_destination(i: u32) -> u32 {
    return ups_source_index(i);
}

fn ups_has_destination(i: u32) -> bool {
    return ups_may_read(i);
}

// ---- The kernel ----

@compute @workgroup_size(UPS_THREADS)
fn ups_sort_few_rows(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let batch_length = UPS_TILE / ups_params.row_length * ups_params.row_length;
    ups_batch_span = ups_part(UpsSpan(0u, ups_count()), ups_place_in_grid(group) * batch_length, batch_length);
    var elements: array<ups_merged_Element, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = ups_stored_slot(i) % ups_params.row_length;
        let row = ups_part(ups_batch_span, ups_stored_slot(i) - position, ups_params.row_length);
        let is_element = position < row.len;
        // Each slot of padding is a segment by itself, so it stays where it is.
        elements[i].position = select(0u, position, is_element);
        elements[i].segment = UpsSpan(ups_stored_slot(i) - elements[i].position, select(1u, row.len, is_element));
        ups_is_element |= u32(is_element) << i;
    }
    // All the loads are issued before any key is used.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_may_read(i) {
            elements[i].key = ups_load_key(ups_source_index(i));
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        elements[i].key = ups_key_sortable(elements[i].key);
    }
    ups_slots = ups_merged_slots(&elements, ups_params.row_length);
    // A thread overwrites only the elements that it has read itself, so this works in place.
    ups_move_words(false, 0u, select(0u, UPS_KEY_STRIDE, ups_params.writes_keys != 0u));
    ups_move_words(true, 0u, UPS_PAYLOAD_WORDS);
}
