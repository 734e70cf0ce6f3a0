// Argmin, argmax and bounding boxes, as ordinary reductions with one operator: the maximum of unsigned integers.
//
//   1. On load, each number becomes a score: an unsigned integer that is higher for a better number. For a maximum
//      that is the number's ordinal, the unsigned integer that orders as the number does. For a minimum it is the
//      ordinal's complement.
//   2. The operator `highest_score` in scan/operator.wgsl keeps the highest score.
//   3. result.wgsl turns each line's highest score back into an index or a number.
//
// A number of one word or two is held in a vec2u whose `y` is its top word. With one word, `x` starts as zero.

// The number of words in a number: 1 or 2.
#needs UPS_NUMBER_WORDS
#import core/float_order
#import core/u64
#import scan/load

const UPS_TOP_BIT = vec2(0u, 1u << 31u);
const UPS_INFINITE_NUMBER = vec2(0u, select(0x7f800000u, 0x7ff00000u, UPS_NUMBER_WORDS == 2u));

// Builds a number from its first word and its last, which for a number of one word are the same.
fn ups_number(first: u32, last: u32) -> vec2u {
    return vec2(first * (UPS_NUMBER_WORDS - 1u), last);
}

fn ups_word_of_number(number: vec2u, word: u32) -> u32 {
    return select(number.x, number.y, word + 1u == UPS_NUMBER_WORDS);
}

fn ups_load_number(index: u32, component: u32) -> vec2u {
    let first = component * UPS_NUMBER_WORDS;
    return ups_number(ups_input_word(index, first), ups_input_word(index, first + UPS_NUMBER_WORDS - 1u));
}

// Returns a float without its sign.
fn ups_magnitude(number: vec2u) -> vec2u {
    return number & ~UPS_TOP_BIT;
}

// Returns the mask whose XOR turns a number with this top word into its ordinal, and back.
fn ups_ordinal_flip(top_word: u32) -> vec2u {
    return vec2(ups_float_flip(top_word, UPS_IS_FLOAT)) | select(vec2u(), UPS_TOP_BIT, UPS_IS_SIGNED);
}

// `flip` is zero to seek the maximum, and all ones to seek the minimum. A NaN has the highest score either way.
fn ups_score_of_number(number: vec2u, flip: u32) -> vec2u {
    let is_nan = UPS_IS_FLOAT & ups_less64(UPS_INFINITE_NUMBER, ups_magnitude(number));
    return select(number ^ ups_ordinal_flip(number.y) ^ vec2(flip), vec2(~0u), is_nan);
}

// Inverts `ups_score_of_number`. No float scores zero, so a zero means an empty line. That gets the infinity which is
// the identity of the minimum or the maximum.
fn ups_number_of_score(score: vec2u, flip: u32) -> vec2u {
    let is_empty = UPS_IS_FLOAT & (score.y == 0u);
    let ordinal = select(score, ~(UPS_INFINITE_NUMBER | UPS_TOP_BIT), is_empty) ^ vec2(flip);
    return ordinal ^ ups_ordinal_flip(~ordinal.y);
}

// A dispatch that reduces partial totals reads them as plain words, and takes neither branch.
#if scan_element == candidate
// A candidate for argmin or argmax is one long score. Its high words are the number's score, with -0 taken as +0. Its
// lowest word is the element's position plus one, which breaks ties: `tie_flip` complements it if the first of equal
// elements should win. That word is never zero, so every candidate beats the identity.
fn ups_load_element(index: u32) -> UpsItem {
    let number = ups_load_number(index, 0u);
    let is_zero = UPS_IS_FLOAT & ups_is_zero(ups_magnitude(number));
    let score = ups_score_of_number(select(number, vec2u(), is_zero), ups_params.ordinal_flip);
    var item: UpsItem;
    item[0] = (ups_params.first + index + 1u) ^ ups_params.tie_flip;
    for (var word = 0u; word < UPS_NUMBER_WORDS; word++) { // unroll
        item[1u + word] = ups_word_of_number(score, word);
    }
    return item;
}

#elif scan_element == box
// The number of components in a point.
#needs UPS_COMPONENTS

// A point becomes the box around it: each component's score as a minimum, and then each one's score as a maximum.
fn ups_load_element(index: u32) -> UpsItem {
    var item: UpsItem;
    for (var component = 0u; component < UPS_COMPONENTS; component++) { // unroll
        let number = ups_load_number(index, component);
        for (var word = 0u; word < UPS_NUMBER_WORDS; word++) { // unroll
            let at = component * UPS_NUMBER_WORDS + word;
            item[at] = ups_word_of_number(ups_score_of_number(number, ~0u), word);
            item[UPS_INPUT_WORDS + at] = ups_word_of_number(ups_score_of_number(number, 0u), word);
        }
    }
    return item;
}
#endif
