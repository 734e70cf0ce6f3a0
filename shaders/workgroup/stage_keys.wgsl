// Keeps a tile of keys, each of one or more words, in workgroup memory. The layout is a structure of arrays: word 0 of
// every key, then word 1 of every key. So neighbouring slots lie in different memory banks.

#needs $Key    // The type of a key, an array of words.
#needs $WORDS  // The number of words in a key.
#needs $ITEMS  // The number of keys in each thread.
#needs $put    // fn(at: u32, word: u32): writes workgroup memory, as in workgroup/stage_plain.wgsl.
#needs $get    // fn(at: u32) -> u32: reads it.
#needs UPS_THREADS

// Writes `key` to `slot` of the tile.
fn $stage(slot: u32, key: $Key) {
    for (var word = 0u; word < $WORDS; word++) { // unroll
        $put(word * UPS_THREADS * $ITEMS + slot, key[word]);
    }
}

// Reads the key in `slot`. The caller puts a barrier between the writes and the reads.
fn $staged(slot: u32) -> $Key {
    var key: $Key;
    for (var word = 0u; word < $WORDS; word++) { // unroll
        key[word] = $get(word * UPS_THREADS * $ITEMS + slot);
    }
    return key;
}
