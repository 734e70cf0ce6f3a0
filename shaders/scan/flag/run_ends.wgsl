// The last of each run of elements with the same bits.

#import core/count
#import scan/input
#import scan/differ as ups_elements: WORDS = UPS_INPUT_WORDS, word = ups_input_word

fn ups_is_kept(index: u32) -> bool {
    let next = min(index + 1u, ups_count() - 1u);
    return (next == index) | ups_elements_differ(index, next);
}
