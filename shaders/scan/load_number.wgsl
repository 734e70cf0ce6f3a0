// A component of an element, as ordinal.wgsl holds a number.

#import scan/input
#import scan/ordinal

fn ups_load_number(index: u32, component: u32) -> vec2u {
    let first = component * UPS_NUMBER_WORDS;
    return ups_number(ups_input_word(index, first), ups_input_word(index, first + UPS_NUMBER_WORDS - 1u));
}
