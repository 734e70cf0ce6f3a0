// Permutes a tile of words through workgroup memory, like the scatters of CUB's BlockExchange. Every thread writes its
// words to their slots, and after a barrier reads back those at its own positions. A wider item takes one call a word.

#needs $ITEMS  // The number of words in each thread.
#needs $place  // fn(i: u32) -> u32: the slot from which this thread takes its i-th word afterwards.
#needs $put    // fn(slot: u32, word: u32): writes workgroup memory, as in workgroup/stage_plain.wgsl.
#needs $get    // fn(slot: u32) -> u32: reads it.

// Sends `words[i]` to `slots[i]`, and replaces it with the word that arrives at `$place(i)`. All threads call this
// together. It starts with a barrier, so calls may follow each other directly.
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
