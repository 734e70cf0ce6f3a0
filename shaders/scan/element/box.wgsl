// A point as the box around it: the flipped ordinal of each component, and then each as it is.

#needs UPS_COMPONENTS
#import scan/operator
#import scan/ordinal
#import scan/load_number

fn ups_load_element(index: u32) -> UpsItem {
    var item: UpsItem;
    for (var component = 0u; component < UPS_COMPONENTS; component++) { // unroll
        let number = ups_load_number(index, component);
        for (var word = 0u; word < UPS_NUMBER_WORDS; word++) { // unroll
            let at = component * UPS_NUMBER_WORDS + word;
            item[at] = ups_word_of_number(ups_claim_of(number, ~0u), word);
            item[UPS_INPUT_WORDS + at] = ups_word_of_number(ups_claim_of(number, 0u), word);
        }
    }
    return item;
}
