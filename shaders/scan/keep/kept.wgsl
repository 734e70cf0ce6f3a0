// The kept elements.

#import core/words
#import scan/operator
#import scan/place

// Whether it does nothing for an element that is not kept.
const UPS_SKIPS_OTHERS = true;

fn ups_keep(index: u32, first_word: u32, is_kept: bool, before: UpsItem) {
    ups_place_element(index, first_word, select(UPS_NONE, before[0], is_kept));
}
