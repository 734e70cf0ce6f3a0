// A tile of keys, which are arrays of `$WORDS` words, in a stage: first all their first words.

#needs $Key, $WORDS, $ITEMS, $put, $get, UPS_THREADS

fn $stage(slot: u32, key: $Key) {
    for (var word = 0u; word < $WORDS; word++) { // unroll
        $put(word * UPS_THREADS * $ITEMS + slot, key[word]);
    }
}

fn $staged(slot: u32) -> $Key {
    var key: $Key;
    for (var word = 0u; word < $WORDS; word++) { // unroll
        key[word] = $get(word * UPS_THREADS * $ITEMS + slot);
    }
    return key;
}
