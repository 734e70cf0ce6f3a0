// A *stage*: an array in workgroup memory through which threads pass words to each other. The collectives that move
// data take its `$put` and `$get` as arguments, so that several of them can share the memory.
//
// Prefer this file to workgroup/stage_atomic.wgsl, because on DX12 every access to an atomic is a read-modify-write.

#needs $WORDS  // The length of the array.

var<workgroup> $words: array<u32, $WORDS>;

fn $put(at: u32, word: u32) {
    $words[at] = word;
}

fn $get(at: u32) -> u32 {
    return $words[at];
}
