// A *stage*: an array in workgroup memory through which threads pass words to each other. This one is made of atomics,
// for a kernel that also keeps counters in the same memory. Other kernels should use workgroup/stage_plain.wgsl.

#needs $WORDS  // The length of the array.

var<workgroup> $words: array<atomic<u32>, $WORDS>;

fn $put(at: u32, word: u32) {
    atomicStore(&$words[at], word);
}

fn $get(at: u32) -> u32 {
    return atomicLoad(&$words[at]);
}
