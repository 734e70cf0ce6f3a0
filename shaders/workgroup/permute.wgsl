// Sends each of a tile's words to a slot, through a stage's `$put` and `$get`. The thread's i-th word
// is then the one in slot `$place(i)`. It starts with a barrier, and holds another.

#needs $ITEMS, $place, $put, $get

fn $permute(words: ptr<function, array<u32, $ITEMS>>, slots: array<u32, $ITEMS>) {
    workgroupBarrier();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        $put(slots[i], (*words)[i]);
    }
    workgroupBarrier();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        (*words)[i] = $get($place(i));
    }
}
