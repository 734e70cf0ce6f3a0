// Elements of UPS_STORED_WORDS words, which are the first words of an item.

fn ups_load_element(index: u32) -> UpsItem {
    var item: UpsItem;
    for (var word = 0u; word < UPS_STORED_WORDS; word++) { // unroll
        item[word] = ups_input_word(index * UPS_STORED_WORDS + word);
    }
    return item;
}

fn ups_prefetch(index: u32) -> u32 {
    return 0u;
}

fn ups_store(index: u32, result: UpsItem, prefetched: u32) {
    for (var word = 0u; word < UPS_STORED_WORDS; word++) { // unroll
        ups_output[ups_params.output_at + index * UPS_STORED_WORDS + word] = result[word];
    }
}
