// An output with UPS_OUTPUT_WORDS to an element.

#needs UPS_OUTPUT_WORDS

@group(0) @binding(3) var<storage, read_write> ups_output: array<u32>;

fn ups_output_word(at: u32) -> u32 {
    return ups_output[ups_params.output_at + at];
}

fn ups_set_output_word(index: u32, word: u32, bits: u32) {
    ups_output[ups_params.output_at + index * UPS_OUTPUT_WORDS + word] = bits;
}
