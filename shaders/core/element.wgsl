// An element of UPS_BITS bits travels as a vec2u of its bits, low word first and zero-extended.
// Compilers drop the high word of the narrower types.

#needs UPS_BITS

const UPS_WORDS = 1u + UPS_BITS / 64u;
const UPS_PER_WORD = 32u * UPS_WORDS / UPS_BITS;
const UPS_MASK = vec2u(0xffffffffu >> ((64u - UPS_BITS) % 32u), 0xffffffffu * (UPS_WORDS - 1u));
// 1 in the word that holds the top bit.
const UPS_TOP_WORD = vec2u(2u - UPS_WORDS, UPS_WORDS - 1u);
const UPS_SIGN = UPS_TOP_WORD * (1u << ((UPS_BITS - 1u) % 32u));

fn ups_word_of(element: u32) -> u32 {
    return element / UPS_PER_WORD * UPS_WORDS;
}

fn ups_shift_of(element: u32) -> u32 {
    return element % UPS_PER_WORD * UPS_BITS;
}

fn ups_extract(words: vec2u, element: u32) -> vec2u {
    return vec2u(words.x >> ups_shift_of(element), words.y) & UPS_MASK;
}

fn ups_is_negative(value: vec2u) -> bool {
    return any((value & UPS_SIGN) != vec2u());
}
