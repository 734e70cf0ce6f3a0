// Reads elements from the array `$words`.

#needs $words
#import core/element

// Of those that start at its word `first`.
fn $read(first: u32, index: u32) -> vec2u {
    let at = first + ups_word_of(index);
    return ups_extract(vec2u($words[at], $words[at + UPS_WORDS - 1u]), index);
}
