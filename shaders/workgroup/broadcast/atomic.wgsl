// The broadcast of `plain.wgsl`, for shaders that naga translates to Metal. naga passes a workgroup
// variable as a reference, so Metal's compiler may assume that no other thread writes it, and move a
// plain load above the barrier (wgpu issues 3181 and 4500). It may not move an atomic load.

#needs $WORDS

var<workgroup> $words: array<atomic<u32>, $WORDS>;

fn $put(at: u32, word: u32) {
    atomicStore(&$words[at], word);
}

// All threads call this together. It starts and ends with a barrier.
fn $get() -> array<u32, $WORDS> {
    var words: array<u32, $WORDS>;
    for (var at = 0u; at < $WORDS; at++) { // unroll
        words[at] = workgroupUniformLoad(&$words[at]);
    }
    return words;
}
