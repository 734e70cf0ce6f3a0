// An input that is the output too.

#needs UPS_INPUT_WORDS, ups_output

fn ups_input_word(index: u32, word: u32) -> u32 {
    return ups_output[ups_params.output_at + index * UPS_INPUT_WORDS + word];
}
