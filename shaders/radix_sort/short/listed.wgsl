// A batch is segments of one size class, each in room for the longest of the class. The dispatch
// takes the classes from `first_class` up to `end_class`.

#needs UPS_TILE, UPS_ITEMS, UpsClaim, ups_tile_place, ups_uniform_batch
#import radix_sort/batch/*
#import radix_sort/classes
#import core/bounds

// The table has a buffer to itself, so this binding stays read-only and its words are uniform.
@group(0) @binding(13) var<storage, read> ups_class_table: array<u32>;

const UPS_HAS_MUCH_PADDING = true;

var<private> ups_batch_class: u32;
// The batch's part of the list.
var<private> ups_batch_list: UpsSpan;
var<private> ups_origins: array<u32, UPS_ITEMS>;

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

// Returns the batch's class, or UPS_CLASSES if there is no such batch, and the start and the length of its
// part of the list.
fn ups_find_batch(batch: u32) -> vec3u {
    var found = vec3(UPS_CLASSES, 0u, 0u);
    var listed_before = 0u;
    var in_class = batch;
    // Were this a loop, FXC would take the class for one that differs between threads.
    for (var size_class = 0u; size_class < UPS_CLASSES; size_class++) { // unroll
        let most = ups_segments_per_batch(size_class);
        let list = ups_part(UpsSpan(listed_before, ups_class_table[size_class]), in_class * most, most);
        found = select(found, vec3(size_class, list.first, list.len), in_class < ups_batches_of(size_class));
        // Once the class is found, this wraps round to more than any class has.
        in_class -= ups_batches_of(size_class);
        listed_before += ups_class_table[size_class];
    }
    return found;
}

fn ups_open_batch(batch: u32) -> u32 {
    let found = ups_uniform_batch(batch);
    let size_class = found.x;
    ups_batch_class = size_class;
    ups_batch_list = UpsSpan(found.y, found.z);
    return select(0u, 1u << size_class, size_class < UPS_CLASSES);
}

fn ups_claim(i: u32) -> UpsClaim {
    let nth = ups_tile_place(i) >> ups_batch_class;
    let position = ups_tile_place(i) - (nth << ups_batch_class);
    let index = ups_listed[ups_batch_list.first + min(nth, ups_batch_list.len - 1u)];
    let segment = ups_segment(index, ups_class_table[UPS_LIVE_ELEMENTS]);
    ups_origins[i] = segment.first + position;
    return UpsClaim(select(0u, segment.len, nth < ups_batch_list.len), position);
}

fn ups_origin(i: u32) -> u32 {
    return ups_origins[i];
}
