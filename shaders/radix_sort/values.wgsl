// How a kernel reaches the values.

#import radix_sort/keys

@group(0) @binding(4) var<storage, read> ups_source_values: array<u32>;
@group(0) @binding(5) var<storage, read_write> ups_target_values: array<u32>;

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
