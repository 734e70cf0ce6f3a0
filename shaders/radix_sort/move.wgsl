// Moves a tile's elements word by word, through the stage so that stores are contiguous. The kernel
// says where this thread's i-th element comes from (ups_origin) and goes in the sorted tile (ups_slots),
// which is the i-th slot that this thread stores (ups_tile_place), and where that goes in memory (ups_destination).

#needs ups_origin, ups_may_read, ups_tile_place, ups_destination, ups_has_destination, ups_stage_put, ups_stage_get
#import radix_sort/values
#import workgroup/tile
#import workgroup/permute as ups_stage: ITEMS = UPS_ITEMS, place = ups_tile_place, put = ups_stage_put, get = ups_stage_get

var<private> ups_slots: array<u32, UPS_ITEMS>;

fn ups_load_words(of_values: bool, word: u32) -> array<u32, UPS_ITEMS> {
    var words: array<u32, UPS_ITEMS>;
    if of_values && ups_params.numbers_values != 0u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            words[i] = ups_origin(i);
        }
        return words;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_may_read(i) {
            words[i] = ups_source_word(of_values, ups_origin(i) * ups_stride(of_values) + word);
        }
    }
    return words;
}

fn ups_store_words(of_values: bool, word: u32, loaded: array<u32, UPS_ITEMS>) {
    var words = loaded;
    ups_stage_permute(&words, ups_slots);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            ups_set_target_word(of_values, ups_destination(i) * ups_stride(of_values) + word, words[i]);
        }
    }
}

fn ups_move_words(of_values: bool, first: u32, end: u32) {
    for (var word = first; word < end; word++) {
        ups_store_words(of_values, word, ups_load_words(of_values, word));
    }
}

// All but the keys themselves. The values' first words are loaded already.
fn ups_move_the_rest(first_words: array<u32, UPS_ITEMS>) {
    if UPS_PAYLOAD_WORDS > 0u {
        ups_store_words(true, 0u, first_words);
    }
    // Every compiler drops a dead branch, but not a loop that never runs.
    if UPS_PAYLOAD_WORDS > 1u {
        ups_move_words(true, 1u, UPS_PAYLOAD_WORDS);
    }
    if UPS_KEY_STRIDE > UPS_KEY_WORDS {
        ups_move_words(false, UPS_KEY_WORDS, UPS_KEY_STRIDE);
    }
}
