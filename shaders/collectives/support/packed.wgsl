// Converts all of a thread's items from a user's type to arrays of words, and back.

#needs $item    // The user's type.
#needs $WORDS   // The number of words that it packs into.
#needs $ITEMS   // The number of items in each thread.
#needs $pack    // fn(item) -> array of words.
#needs $unpack  // fn(array of words) -> item.

fn $pack_all(items: array<$item, $ITEMS>) -> array<array<u32, $WORDS>, $ITEMS> {
    var packed: array<array<u32, $WORDS>, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        packed[i] = $pack(items[i]);
    }
    return packed;
}

fn $unpack_all(packed: array<array<u32, $WORDS>, $ITEMS>) -> array<$item, $ITEMS> {
    var items: array<$item, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        items[i] = $unpack(packed[i]);
    }
    return items;
}
