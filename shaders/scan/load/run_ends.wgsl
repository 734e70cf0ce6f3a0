// 1 for the last of each run of elements with the same bits. In an item of two words, the second is
// then where the next run starts.

#import core/count
#import scan/operator
#import scan/input/*

fn ups_load(index: u32) -> UpsItem {
    let next = min(index + 1u, ups_count() - 1u);
    var ends = next == index;
    for (var word = 0u; word < UPS_INPUT_WORDS; word++) {
        ends |= ups_input_word(index, word) != ups_input_word(next, word);
    }
    var item: UpsItem;
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        item[word] = u32(ends) * select(1u, index + 1u, word == 1u);
    }
    return item;
}
