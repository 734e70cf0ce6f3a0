// Broadcast: one thread puts a few words, and then every thread of the workgroup gets them. WGSL regards the results as
// uniform, so they may decide branches and loops that contain barriers.
//
// Kernels share words such as a tile's number through this file and in no other way, because no single form of the step
// is safe with every compiler. `validate-shaders` refuses a `workgroupUniformLoad` anywhere but here and in
// workgroup/vote.wgsl.

// `Dialect` in Rust chooses the form that suits the device's compiler.
// - `plain`: an ordinary workgroup variable.
// - `atomic`: for shaders that naga translates to Metal. naga passes a workgroup variable as a reference, so Metal's
//   compiler may assume that no other thread writes it, and move a plain load above the barrier (wgpu issues 3181 and
//   4500). It may not move an atomic load.
#choice broadcast: plain, atomic

#needs $WORDS  // The number of words.

#if broadcast == plain
var<workgroup> $words: array<u32, $WORDS>;
#else
var<workgroup> $words: array<atomic<u32>, $WORDS>;
#endif

// Sets the word with index `at`. Only one thread may set each word.
fn $put(at: u32, word: u32) {
#if broadcast == plain
    $words[at] = word;
#else
    atomicStore(&$words[at], word);
#endif
}

// Returns all the words. All threads call this together, and it starts and ends with a barrier.
fn $get() -> array<u32, $WORDS> {
#if broadcast == plain
    return workgroupUniformLoad(&$words);
#else
    var words: array<u32, $WORDS>;
    for (var at = 0u; at < $WORDS; at++) { // unroll
        words[at] = workgroupUniformLoad(&$words[at]);
    }
    return words;
#endif
}
