// An element has UPS_INPUT_WORDS words. Floats of 16 bits are stored two to a word, and read as f32.

#needs UPS_INPUT_WORDS
#import core/half
#import scan/input/*

// That of such floats, or else zero.
override UPS_INPUT_FRACTION: u32;

fn ups_input_word(index: u32, word: u32) -> u32 {
    let at = index * UPS_INPUT_WORDS + word;
    if UPS_INPUT_FRACTION == 0u {
        return ups_stored_word(at);
    }
    let half = at + ups_params.input_lead;
    return ups_widened((ups_stored_word(half / 2u) >> (half % 2u * 16u)) & 0xffffu, UPS_INPUT_FRACTION);
}
