// The local sort, for rows and segments that fit one workgroup. Each workgroup takes a *batch* of whole segments,
// merge-sorts their keys in workgroup memory, and then moves the elements to the slots that it has found.

// Where the batches come from: equally long `rows`, or the caller's segments as `class_table.wgsl` has them `listed`.
// Each alternative defines these functions:
//
//   ups_batches()           the number of batches
//   ups_open_batch(batch)   gets the batch ready, and returns a uniform bound on its segments' lengths, or zero
//   ups_locate(i)           which position of which segment lies at this thread's i-th slot
//   ups_source_index(i)     where that element is in memory
#choice local_batches: rows, listed

#import device/grid
#import radix_sort/move
#import workgroup/stage_plain as ups_stage: WORDS = UPS_TILE*UPS_KEY_WORDS
#import workgroup/sort as ups_merged: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    SKIPS_PADDING = UPS_HAS_MUCH_PADDING, is_less = ups_key_is_less, put = ups_stage_put, get = ups_stage_get

// A position in a segment of length `len`. A position past the segment's end is padding.
struct UpsLocation {
    len: u32,
    position: u32,
}

#if local_batches == rows
// ---- Batches of rows ----
//
// A batch is as many whole rows as fit a tile.

const UPS_HAS_MUCH_PADDING = false;

var<private> ups_batch_span: UpsSpan;

fn ups_batch_length() -> u32 {
    return UPS_TILE / ups_params.row_length * ups_params.row_length;
}

fn ups_batches() -> u32 {
    return ups_div_ceil(ups_count(), ups_batch_length());
}

fn ups_open_batch(batch: u32) -> u32 {
    ups_batch_span = ups_part(UpsSpan(0u, ups_count()), batch * ups_batch_length(), ups_batch_length());
    return ups_params.row_length;
}

fn ups_locate(i: u32) -> UpsLocation {
    let position = ups_stored_slot(i) % ups_params.row_length;
    let row = ups_part(ups_batch_span, ups_stored_slot(i) - position, ups_params.row_length);
    return UpsLocation(row.len, position);
}

fn ups_source_index(i: u32) -> u32 {
    return ups_batch_span.first + ups_stored_slot(i);
}

#else
// ---- Batches of listed segments ----
//
// A batch is segments of one size class, each of which gets as many slots as the longest of that class could need.
// A dispatch takes the classes from the parameter `first_class` up to `end_class`.

// Who finds a workgroup's batch in the table. Normally the `leader` does, and broadcasts it. If the tile takes all of
// the workgroup memory then no broadcast fits, and `each_thread` does, which costs about 5% of the kernel's time.
#choice batch_finder: leader, each_thread

#import core/bounds
#import radix_sort/local/class_table

// The table has a buffer to itself, so this binding stays read-only, and WGSL takes its words for uniform.
@group(0) @binding(13) var<storage, read> ups_class_table: array<u32>;

const UPS_HAS_MUCH_PADDING = true;

var<private> ups_batch_class: u32;
// The batch's part of the list.
var<private> ups_batch_list: UpsSpan;
var<private> ups_source_indices: array<u32, UPS_ITEMS>;

fn ups_segments_per_batch(size_class: u32) -> u32 {
    return max(UPS_TILE >> size_class, 1u);
}

fn ups_batches_of(size_class: u32) -> u32 {
    let batches = ups_div_ceil(ups_class_table[size_class], ups_segments_per_batch(size_class));
    return select(0u, batches, (size_class >= ups_params.first_class) & (size_class < ups_params.end_class));
}

fn ups_batches() -> u32 {
    var batches = 0u;
    for (var size_class = 0u; size_class < ups_params.end_class; size_class++) {
        batches += ups_batches_of(size_class);
    }
    return batches;
}

// Returns the batch's class, and the start and the length of its part of the list. The class is UPS_CLASSES if there is
// no such batch.
fn ups_find_batch(batch: u32) -> vec3u {
    var found = vec3(UPS_CLASSES, 0u, 0u);
    var listed_before = 0u;
    var in_class = batch;
    // If this loop were not unrolled, FXC would not see that the class is uniform.
    for (var size_class = 0u; size_class < UPS_CLASSES; size_class++) { // unroll
        let most = ups_segments_per_batch(size_class);
        let list = ups_part(UpsSpan(listed_before, ups_class_table[size_class]), in_class * most, most);
        found = select(found, vec3(size_class, list.first, list.len), in_class < ups_batches_of(size_class));
        // Once the class is found, this wraps round to more batches than any later class has.
        in_class -= ups_batches_of(size_class);
        listed_before += ups_class_table[size_class];
    }
    return found;
}

#if batch_finder == leader
#import workgroup/broadcast as ups_found_batch: WORDS = 3u

fn ups_uniform_batch(batch: u32) -> vec3u {
    if ups_is_leader {
        let found = ups_find_batch(batch);
        for (var word = 0u; word < 3u; word++) { // unroll
            ups_found_batch_put(word, found[word]);
        }
    }
    let words = ups_found_batch_get();
    return vec3(words[0], words[1], words[2]);
}
#else
fn ups_uniform_batch(batch: u32) -> vec3u {
    return ups_find_batch(batch);
}
#endif

fn ups_open_batch(batch: u32) -> u32 {
    let found = ups_uniform_batch(batch);
    let size_class = found.x;
    ups_batch_class = size_class;
    ups_batch_list = UpsSpan(found.y, found.z);
    return select(0u, 1u << size_class, size_class < UPS_CLASSES);
}

fn ups_locate(i: u32) -> UpsLocation {
    let nth = ups_stored_slot(i) >> ups_batch_class;
    let position = ups_stored_slot(i) - (nth << ups_batch_class);
    let index = ups_listed[ups_batch_list.first + min(nth, ups_batch_list.len - 1u)];
    let segment = ups_segment(index, ups_class_table[UPS_LIVE_ELEMENTS]);
    ups_source_indices[i] = segment.first + position;
    return UpsLocation(select(0u, segment.len, nth < ups_batch_list.len), position);
}

fn ups_source_index(i: u32) -> u32 {
    return ups_source_indices[i];
}
#endif

// ---- The tile, as `move.wgsl` needs it described ----

// A bit for each of this thread's slots that holds an element and not padding.
var<private> ups_is_element: u32;
const_assert UPS_ITEMS <= 32u;

// Each team of threads has a run of consecutive slots. The padding after a segment then tends to fill whole subgroups,
// which skip the merge's searches.
const UPS_TEAM = select(UPS_THREADS, 32u, UPS_THREADS % 32u == 0u);

// A thread loads and stores the same slots.
fn ups_stored_slot(i: u32) -> u32 {
    return (ups_thread / UPS_TEAM * UPS_ITEMS + i) * UPS_TEAM + ups_thread % UPS_TEAM;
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

// ---- The kernels ----

// Sets the grid for an indirect dispatch of `ups_sort_local`.
@compute @workgroup_size(1)
fn ups_count_batches() {
    ups_set_grid(ups_batches());
}

@compute @workgroup_size(UPS_THREADS)
fn ups_sort_local(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let longest = ups_open_batch(ups_place_in_grid(group));
    if longest == 0u {
        return;
    }
    var elements: array<ups_merged_Element, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let location = ups_locate(i);
        let is_element = location.position < location.len;
        // Each slot of padding is a segment by itself, so it stays where it is.
        elements[i].position = select(0u, location.position, is_element);
        elements[i].segment = UpsSpan(ups_stored_slot(i) - elements[i].position, select(1u, location.len, is_element));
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
    ups_slots = ups_merged_slots(&elements, longest);
    // A thread overwrites only the elements that it has read itself, so this works in place.
    ups_move_words(false, 0u, select(0u, UPS_KEY_STRIDE, ups_params.writes_keys != 0u));
    ups_move_words(true, 0u, UPS_PAYLOAD_WORDS);
}
