// A number as a candidate for argmax or, flipped, argmin: its ordinal, above a word that settles ties
// and tells its index. That word is never zero. NaN beats every number, and the two zeros tie.

#import scan/operator
#import scan/ordinal
#import scan/load_number

fn ups_load_element(index: u32) -> UpsItem {
    let number = ups_load_number(index, 0u);
    let is_zero = UPS_IS_FLOAT & ups_is_zero(ups_magnitude(number));
    let ordinal = ups_claim_of(select(number, vec2u(), is_zero), ups_params.ordinal_flip);
    var item: UpsItem;
    item[0] = (ups_params.first + index + 1u) ^ ups_params.tie_flip;
    for (var word = 0u; word < UPS_NUMBER_WORDS; word++) { // unroll
        item[1u + word] = ups_word_of_number(ordinal, word);
    }
    return item;
}
