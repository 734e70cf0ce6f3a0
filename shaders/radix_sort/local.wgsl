// Sorts short segments, a batch in each workgroup. A file of `short/` says what a batch is:
//
//   ups_batches()            how many there are
//   ups_open_batch(batch)    a bound on its segments' lengths, which is uniform; zero if there is nothing to do
//   ups_claim(i)             what lies at this thread's i-th place in the tile
//   ups_origin(i)            where that is in memory

#needs UPS_HAS_MUCH_PADDING, ups_batches, ups_open_batch, ups_claim
#import radix_sort/move
#import radix_sort/grid
#import radix_sort/short/*
#import workgroup/stage_plain as ups_stage: WORDS = UPS_TILE*UPS_KEY_WORDS
#import workgroup/sort as ups_merged: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    SKIPS_PADDING = UPS_HAS_MUCH_PADDING, is_less = ups_key_is_less, put = ups_stage_put, get = ups_stage_get

// A position in a segment of this length. One past the segment's end is padding.
struct UpsClaim {
    len: u32,
    position: u32,
}

// A bit for each of this thread's places that is not padding.
var<private> ups_owned: u32;
const_assert UPS_ITEMS <= 32u;

// A team of threads has consecutive places, so that whole subgroups hold only padding and skip their searches.
const UPS_TEAM = select(UPS_THREADS, 32u, UPS_THREADS % 32u == 0u);

fn ups_tile_place(i: u32) -> u32 {
    return (ups_thread / UPS_TEAM * UPS_ITEMS + i) * UPS_TEAM + ups_thread % UPS_TEAM;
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
        let claim = ups_claim(i);
        let is_owned = claim.position < claim.len;
        // Padding is a segment by itself.
        elements[i].position = select(0u, claim.position, is_owned);
        elements[i].segment = UpsSpan(ups_tile_place(i) - elements[i].position, select(1u, claim.len, is_owned));
        ups_owned |= u32(is_owned) << i;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_may_read(i) {
            elements[i].key = ups_load_key(ups_origin(i));
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        elements[i].key = ups_key_sortable(elements[i].key);
    }
    ups_slots = ups_merged_slots(&elements, longest);
    // A thread overwrites only the elements that it has read itself, so this works in place.
    ups_move_words(false, 0u, select(0u, UPS_KEY_STRIDE, ups_params.keeps_keys != 0u));
    ups_move_words(true, 0u, UPS_PAYLOAD_WORDS);
}
