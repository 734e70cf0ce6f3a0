// The last of each run of equal elements.

#import core/count
#import scan/input
#import scan/differ as ups_elements: WORDS = UPS_INPUT_WORDS, ARE_FLOATS = UPS_RUNS_ARE_OF_FLOATS, word = ups_input_word

override UPS_RUNS_ARE_OF_FLOATS: bool;

fn ups_is_kept(index: u32) -> bool {
    let next = min(index + 1u, ups_count() - 1u);
    return (next == index) | ups_elements_differ(index, next);
}
