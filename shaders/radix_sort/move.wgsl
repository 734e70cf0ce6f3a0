// Moves a tile's elements word by word, through workgroup memory so that stores are contiguous.
// The kernel says where this thread's i-th element comes from (ups_origin) and goes in the sorted
// tile (ups_slot), and where the i-th slot that this thread stores goes in memory (ups_target).

fn ups_stage_key(slot: u32, key: UpsKey) {
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        ups_stage_word(word * UPS_TILE + slot, key[word]);
    }
}

fn ups_staged_key(slot: u32) -> UpsKey {
    var key: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        key[word] = ups_staged_word(word * UPS_TILE + slot);
    }
    return key;
}

fn ups_load_words(of_values: bool, word: u32) -> array<u32, UPS_ITEMS> {
    var words: array<u32, UPS_ITEMS>;
    if of_values && ups_params.numbers_values != 0u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            words[i] = ups_origin(i);
        }
        return words;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if of_values && ups_may_read(i) {
            words[i] = ups_source_value_word(ups_origin(i) * UPS_VALUE_WORDS + word);
        } else if ups_may_read(i) {
            words[i] = ups_source_key_word(ups_origin(i) * UPS_KEY_STRIDE + word);
        }
    }
    return words;
}

fn ups_store_words(of_values: bool, word: u32, loaded: array<u32, UPS_ITEMS>) {
    var words = loaded;
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_stage_word(ups_slot(i), words[i]);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        words[i] = ups_staged_word(i * UPS_THREADS + ups_thread);
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if of_values && ups_has_target(i) {
            ups_target_values[ups_params.target_values_at + ups_target(i) * UPS_VALUE_WORDS + word] = words[i];
        } else if ups_has_target(i) {
            ups_target_keys[ups_params.target_keys_at + ups_target(i) * UPS_KEY_STRIDE + word] = words[i];
        }
    }
}

fn ups_move_words(of_values: bool, first: u32, end: u32) {
    for (var word = first; word < end; word++) {
        ups_store_words(of_values, word, ups_load_words(of_values, word));
    }
}
