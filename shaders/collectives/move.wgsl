// Sends each of a thread's items to its slot, word by word.

#needs $item, $WORDS, $ITEMS, $permute
#import collectives/packed as $packed

fn $to(items: array<$item, $ITEMS>, slots: array<u32, $ITEMS>) -> array<$item, $ITEMS> {
    var packed = $packed_all(items);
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
    return $packed_undo(packed);
}
