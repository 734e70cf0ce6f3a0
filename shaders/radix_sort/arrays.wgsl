// The source and target arrays of keys and values, and how a kernel reads and writes them.

#needs UPS_ITEMS
#import radix_sort/elements

// Whether a plan may leave out a source array, which asks for that array to be sorted in place. Only the local
// sort allows this, because there one workgroup holds a whole segment before it writes any of it.
override UPS_MAY_BE_IN_PLACE: bool = false;

@group(0) @binding(2) var<storage, read> ups_source_keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_target_keys: array<u32>;
@group(0) @binding(4) var<storage, read> ups_source_values: array<u32>;
@group(0) @binding(5) var<storage, read_write> ups_target_values: array<u32>;

fn ups_is_in_place(source_at: u32) -> bool {
    return UPS_IS_IN_PLACE || (UPS_MAY_BE_IN_PLACE && source_at == UPS_NONE);
}

fn ups_source_key_word(word: u32) -> u32 {
    if ups_is_in_place(ups_params.source_keys_at) {
        return ups_target_keys[ups_params.target_keys_at + word];
    }
    return ups_source_keys[ups_params.source_keys_at + word];
}

fn ups_source_value_word(word: u32) -> u32 {
    if ups_is_in_place(ups_params.source_values_at) {
        return ups_target_values[ups_params.target_values_at + word];
    }
    return ups_source_values[ups_params.source_values_at + word];
}

fn ups_source_word(of_values: bool, at: u32) -> u32 {
    if of_values {
        return ups_source_value_word(at);
    }
    return ups_source_key_word(at);
}

fn ups_set_target_word(of_values: bool, at: u32, word: u32) {
    if of_values {
        ups_target_values[ups_params.target_values_at + at] = word;
    } else {
        ups_target_keys[ups_params.target_keys_at + at] = word;
    }
}

fn ups_load_key(index: u32) -> UpsKey {
    var key: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        key[word] = ups_source_key_word(index * UPS_KEY_STRIDE + word);
    }
    return key;
}

// Loads a key, with the signature that the workgroup's tile load calls.
fn ups_read_key(index: u32, i: u32) -> UpsKey {
    return ups_load_key(index);
}

// Returns whether any of a thread's keys is a NaN or -0 in numeric order. Such a key ties with keys that have other
// bits, so a kernel that takes equal keys to be identical must leave it to a stable one.
fn ups_may_any_tie(keys: array<UpsKey, UPS_ITEMS>) -> bool {
    var may_tie = false;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        may_tie |= ups_key_may_tie(keys[i]);
    }
    return may_tie;
}

fn ups_canonical_keys(keys: array<UpsKey, UPS_ITEMS>) -> array<UpsKey, UPS_ITEMS> {
    var canonical: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        canonical[i] = ups_key_canonical(keys[i]);
    }
    return canonical;
}
