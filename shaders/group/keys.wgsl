// A template that hashes rows' keys, and compares them with the keys of the rows in the table. A key is UPS_KEY_WORDS
// words, and two keys are equal if their bits are.

#needs $array    // The binding that holds the keys.
#needs $at       // The index of their first word.
#needs $strides  // A `vec2u`: the distance between rows, and the distance between the words of a key.
#needs UPS_KEY_WORDS
#needs ups_tabled_word  // The `$word` of the copy of this template for the table's own keys.
#import group/table

fn $word(row: u32, word: u32) -> u32 {
    return $array[$at + row * $strides.x + word * $strides.y];
}

fn $hash(row: u32) -> u32 {
    var hash = ups_params.seed.x;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        hash = ups_hash_word(hash, $word(row, word));
    }
    return hash;
}

// Returns whether `row` has the key of the table's row `own_row`.
fn $equals(row: u32, own_row: u32) -> bool {
    var difference = 0u;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        difference |= $word(row, word) ^ ups_tabled_word(own_row, word);
    }
    return difference == 0u;
}
