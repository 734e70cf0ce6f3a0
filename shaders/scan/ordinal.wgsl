// A number of UPS_NUMBER_WORDS words is held in a vec2u with its top word in y. Its ordinal is the
// unsigned number that orders as it does, so that one operator finds every minimum and maximum.

#needs UPS_NUMBER_WORDS, UPS_IS_SIGNED, UPS_IS_FLOAT
#import core/float_flip
#import core/u64

const UPS_TOP_BIT = vec2(0u, 1u << 31u);
const UPS_INFINITE_NUMBER = vec2(0u, select(0x7f800000u, 0x7ff00000u, UPS_NUMBER_WORDS == 2u));

// From its first word and its last, which may be the same.
fn ups_number(first: u32, last: u32) -> vec2u {
    return vec2(first * (UPS_NUMBER_WORDS - 1u), last);
}

fn ups_word_of_number(number: vec2u, word: u32) -> u32 {
    return select(number.x, number.y, word + 1u == UPS_NUMBER_WORDS);
}

fn ups_magnitude(number: vec2u) -> vec2u {
    return number & ~UPS_TOP_BIT;
}

// What turns a number with this top word into its ordinal, and back.
fn ups_ordinal_flip(top_word: u32) -> vec2u {
    return vec2(ups_float_flip(top_word, UPS_IS_FLOAT)) | select(vec2u(), UPS_TOP_BIT, UPS_IS_SIGNED);
}

// Its claim to be the highest or, with a `flip` of all ones, the lowest. NaN has the best to both.
fn ups_claim_of(number: vec2u, flip: u32) -> vec2u {
    let is_nan = UPS_IS_FLOAT & ups_less64(UPS_INFINITE_NUMBER, ups_magnitude(number));
    return select(number ^ ups_ordinal_flip(number.y) ^ vec2(flip), vec2(~0u), is_nan);
}

// The number with that claim. No float has a claim of zero, which stands for infinity.
fn ups_claimant(claim: vec2u, flip: u32) -> vec2u {
    let is_unclaimed = UPS_IS_FLOAT & (claim.y == 0u);
    let ordinal = select(claim, ~(UPS_INFINITE_NUMBER | UPS_TOP_BIT), is_unclaimed) ^ vec2(flip);
    return ordinal ^ ups_ordinal_flip(~ordinal.y);
}
