// For each element, how many before it are kept.

#import scan/operator
#import scan/place

const UPS_SKIPS_OTHERS = false;

fn ups_keep(index: u32, first_word: u32, is_kept: bool, before: UpsItem) {
    ups_set_output_word(index, 0u, before[0]);
}
