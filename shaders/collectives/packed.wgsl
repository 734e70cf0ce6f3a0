// A thread's items as words.

#needs $item, $WORDS, $ITEMS, $pack, $unpack

fn $all(items: array<$item, $ITEMS>) -> array<array<u32, $WORDS>, $ITEMS> {
    var packed: array<array<u32, $WORDS>, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        packed[i] = $pack(items[i]);
    }
    return packed;
}

fn $undo(packed: array<array<u32, $WORDS>, $ITEMS>) -> array<$item, $ITEMS> {
    var items: array<$item, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        items[i] = $unpack(packed[i]);
    }
    return items;
}
