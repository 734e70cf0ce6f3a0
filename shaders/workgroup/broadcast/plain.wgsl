// A broadcast: one thread puts `$WORDS` words, and then every thread gets them as uniform values, which
// may guard barriers. Kernels share their tickets and tasks this way and no other, because no single
// form of the step is safe everywhere. `Dialect` in the crate `kernels` chooses between this file and
// `atomic.wgsl`, and validation refuses a `workgroupUniformLoad` anywhere but here and in `vote/`.

#needs $WORDS

var<workgroup> $words: array<u32, $WORDS>;

fn $put(at: u32, word: u32) {
    $words[at] = word;
}

// All threads call this together. It starts and ends with a barrier.
fn $get() -> array<u32, $WORDS> {
    return workgroupUniformLoad(&$words);
}
