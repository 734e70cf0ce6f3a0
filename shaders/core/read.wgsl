// Reads elements of any size from a buffer of words. core/element.wgsl describes how they are packed.

#needs $words  // The name of an `array<u32>`, usually a storage binding.
#import core/element

// Returns element number `index` of the elements that start at word `first`.
fn $read(first: u32, index: u32) -> vec2u {
    let at = first + ups_word_of(index);
    return ups_extract(vec2u($words[at], $words[at + UPS_WORDS - 1u]), index);
}
