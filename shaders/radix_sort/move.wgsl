// Moves a tile's elements to their sorted places, one word of every element at a time. Each word is loaded from
// the source, permuted through workgroup memory, and stored. After the permutation neighbouring threads hold
// neighbouring slots of the sorted tile, so the stores coalesce.
//
// The kernel first sets `ups_slots`, and describes its tile with these functions of a thread's item number `i`:
//
//   ups_source_index(i)      the index in the source of the element that the thread loads
//   ups_may_read(i)          whether that element may be loaded
//   ups_stored_slot(i)       the slot of the sorted tile that the thread stores
//   ups_destination(i)       the index in the target to which that slot goes
//   ups_has_destination(i)   whether that slot holds an element, and not padding

#needs ups_source_index, ups_may_read, ups_stored_slot, ups_destination, ups_has_destination
#needs ups_stage_put, ups_stage_get
#import radix_sort/arrays
#import workgroup/tile
#import workgroup/permute as ups_stage: ITEMS = UPS_ITEMS, place = ups_stored_slot, put = ups_stage_put, get = ups_stage_get

// The slot in the sorted tile of each element that this thread loads.
var<private> ups_slots: array<u32, UPS_ITEMS>;

// Loads one word of each of this thread's elements. The first pass of an argsort has no values to load, and takes
// the elements' indices instead.
fn ups_load_words(of_values: bool, word: u32) -> array<u32, UPS_ITEMS> {
    var words: array<u32, UPS_ITEMS>;
    if of_values && ups_params.values_are_indices != 0u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            words[i] = ups_source_index(i);
        }
        return words;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_may_read(i) {
            words[i] = ups_source_word(of_values, ups_source_index(i) * ups_stride(of_values) + word);
        }
    }
    return words;
}

// Permutes the words that `ups_load_words` gave, and stores them. This function contains barriers.
fn ups_store_words(of_values: bool, word: u32, loaded: array<u32, UPS_ITEMS>) {
    var words = loaded;
    ups_stage_permute(&words, ups_slots);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            ups_set_target_word(of_values, ups_destination(i) * ups_stride(of_values) + word, words[i]);
        }
    }
}

// Moves the words from `first` up to `end` of every element.
fn ups_move_words(of_values: bool, first: u32, end: u32) {
    for (var word = first; word < end; word++) {
        ups_store_words(of_values, word, ups_load_words(of_values, word));
    }
}

// Moves everything but the keys: the values, and the rest of each interleaved record. The caller has loaded the
// values' first words early, to hide the latency of those loads.
fn ups_move_payload(first_words: array<u32, UPS_ITEMS>) {
    if UPS_PAYLOAD_WORDS > 0u {
        ups_store_words(true, 0u, first_words);
    }
    // These conditions only repeat the loops' bounds. Every compiler removes a dead branch, but not every one
    // removes a loop that never runs.
    if UPS_PAYLOAD_WORDS > 1u {
        ups_move_words(true, 1u, UPS_PAYLOAD_WORDS);
    }
    if UPS_KEY_STRIDE > UPS_KEY_WORDS {
        ups_move_words(false, UPS_KEY_WORDS, UPS_KEY_STRIDE);
    }
}
