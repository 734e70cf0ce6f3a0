// What the compactions share. The first word of an item counts the kept elements.

// Marks an element that is not kept with a position that no output has: a binding holds under 2^30.
fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    var result = before;
    result[0] = before[0] + select(1u << 31u, 0u, item[0] != 0u);
    return result;
}

// With no words in a value, the element's index stands in for it.
fn ups_prefetch(index: u32) -> u32 {
    if UPS_KEPT_WORDS == 0u {
        return index;
    }
    return ups_input_word(index * UPS_KEPT_WORDS);
}

fn ups_keep(index: u32, position: u32, first_word: u32) {
    let start = ups_params.output_at + position * max(UPS_KEPT_WORDS, 1u);
    ups_output[start] = first_word;
    for (var word = 1u; word < UPS_KEPT_WORDS; word++) {
        ups_output[start + word] = ups_input_word(index * UPS_KEPT_WORDS + word);
    }
}
