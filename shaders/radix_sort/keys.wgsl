// How a kernel reaches the keys.

#import radix_sort/elements

// Only a workgroup that holds whole segments can sort them in place.
override UPS_MAY_BE_IN_PLACE: bool = false;

@group(0) @binding(2) var<storage, read> ups_source_keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_target_keys: array<u32>;

fn ups_is_in_place(source_at: u32) -> bool {
    return UPS_IS_IN_PLACE || (UPS_MAY_BE_IN_PLACE && source_at == UPS_NONE);
}

fn ups_source_key_word(word: u32) -> u32 {
    if ups_is_in_place(ups_params.source_keys_at) {
        return ups_target_keys[ups_params.target_keys_at + word];
    }
    return ups_source_keys[ups_params.source_keys_at + word];
}

fn ups_load_key(index: u32) -> UpsKey {
    var key: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        key[word] = ups_source_key_word(index * UPS_KEY_STRIDE + word);
    }
    return key;
}

// For workgroup/load.
fn ups_read_key(index: u32, i: u32) -> UpsKey {
    return ups_load_key(index);
}
