// Elements of 8, 16, 32 or 64 bits, for kernels that handle every size with the same code.
//
// In a buffer, elements are packed without gaps, the first in the lowest bits of a word. In a kernel, an element is a
// `vec2u` of its bits, zero-extended, with the low word in x. For the narrower sizes compilers drop the unused y.

#needs UPS_BITS  // The size of an element.

// The number of words that one element touches: 2 for 64 bits, and otherwise 1.
const UPS_WORDS = 1u + UPS_BITS / 64u;
// The number of elements that share a word: 4, 2 or 1.
const UPS_PER_WORD = 32u * UPS_WORDS / UPS_BITS;
// All of an element's bits.
const UPS_MASK = vec2u(0xffffffffu >> ((64u - UPS_BITS) % 32u), 0xffffffffu * (UPS_WORDS - 1u));
// Has 1 in the word that holds an element's top bit, and 0 in the other.
const UPS_TOP_WORD = vec2u(2u - UPS_WORDS, UPS_WORDS - 1u);
// An element's top bit.
const UPS_SIGN = UPS_TOP_WORD * (1u << ((UPS_BITS - 1u) % 32u));

// The index of the word at which the element with index `element` starts.
fn ups_word_of(element: u32) -> u32 {
    return element / UPS_PER_WORD * UPS_WORDS;
}

// The bit within its word at which the element starts.
fn ups_shift_of(element: u32) -> u32 {
    return element % UPS_PER_WORD * UPS_BITS;
}

// Extracts the element with index `element` from the word or words that hold it.
fn ups_extract(words: vec2u, element: u32) -> vec2u {
    return vec2u(words.x >> ups_shift_of(element), words.y) & UPS_MASK;
}

// Whether an element's top bit is set.
fn ups_is_negative(value: vec2u) -> bool {
    return any((value & UPS_SIGN) != vec2u());
}
