// An element is the first words of an item.

#import scan/operator
#import scan/input

fn ups_load_element(index: u32) -> UpsItem {
    var item: UpsItem;
    for (var word = 0u; word < UPS_INPUT_WORDS; word++) { // unroll
        item[word] = ups_input_word(index, word);
    }
    return item;
}
