// Moves the items of a tile to their slots, for the sorts. Items go one word at a time, so the workgroup memory needs
// only one word for each item, however large the type is. The importer must also give `pack` and `unpack`.

#needs $item     // The user's type.
#needs $WORDS    // The number of words that it packs into.
#needs $ITEMS    // The number of items in each thread.
#needs $permute  // The function of workgroup/permute.wgsl.
#import collectives/support/packed as $items

// Sends `items[i]` to `slots[i]`, and returns the items that arrive at this thread.
fn $move(items: array<$item, $ITEMS>, slots: array<u32, $ITEMS>) -> array<$item, $ITEMS> {
    var packed = $items_pack_all(items);
    var words: array<u32, $ITEMS>;
    for (var word = 0u; word < $WORDS; word++) { // unroll
        for (var i = 0u; i < $ITEMS; i++) { // unroll
            words[i] = packed[i][word];
        }
        $permute(&words, slots);
        for (var i = 0u; i < $ITEMS; i++) { // unroll
            packed[i][word] = words[i];
        }
    }
    return $items_unpack_all(packed);
}
