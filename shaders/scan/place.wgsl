// Puts an element, or its index, or both, where a compaction wants it, if there is room.

#import scan/input
#import scan/output/words

override UPS_KEEPS_VALUES: bool;
override UPS_KEEPS_INDICES: bool;

@group(0) @binding(12) var<storage, read_write> ups_indices: array<u32>;

fn ups_place_element(index: u32, first_word: u32, position: u32) {
    if position >= ups_params.room {
        return;
    }
    if UPS_KEEPS_VALUES {
        ups_set_output_word(position, 0u, first_word);
        // Subgroups that misbehave can flag an element past the end.
        let source = min(index, ups_params.count_limit - 1u);
        for (var word = 1u; word < UPS_INPUT_WORDS; word++) {
            ups_set_output_word(position, word, ups_input_word(source, word));
        }
    }
    if UPS_KEEPS_INDICES {
        ups_indices[ups_params.indices_at + position] = index;
    }
}
