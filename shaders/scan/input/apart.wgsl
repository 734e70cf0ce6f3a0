// An input, with UPS_INPUT_WORDS to an element, that this dispatch does not write.

#needs UPS_INPUT_WORDS

@group(0) @binding(2) var<storage, read> ups_input: array<u32>;

fn ups_input_word(index: u32, word: u32) -> u32 {
    return ups_input[ups_params.input_at + index * UPS_INPUT_WORDS + word];
}
