// What the stores of some elements share. The first word of an item counts the kept elements.

#import scan/operator
#import scan/input/*

@group(0) @binding(3) var<storage, read_write> ups_output: array<u32>;

// Marks an element that is not kept with a position that no output has: a binding holds under 2^30.
fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    var result = before;
    result[0] = before[0] + select(1u << 31u, 0u, item[0] != 0u);
    return result;
}

// With no words in an element, its index stands in for it.
fn ups_prefetch(index: u32) -> u32 {
    if UPS_INPUT_WORDS == 0u {
        return index;
    }
    return ups_input_word(index, 0u);
}

fn ups_keep(index: u32, position: u32, first_word: u32) {
    let start = ups_params.output_at + position * max(UPS_INPUT_WORDS, 1u);
    ups_output[start] = first_word;
    for (var word = 1u; word < UPS_INPUT_WORDS; word++) {
        ups_output[start + word] = ups_input_word(index, word);
    }
}
