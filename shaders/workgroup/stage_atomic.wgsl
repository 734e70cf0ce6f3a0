// The stage of a kernel that also counts in it.

#needs $WORDS

var<workgroup> $words: array<atomic<u32>, $WORDS>;

fn $put(at: u32, word: u32) {
    atomicStore(&$words[at], word);
}

fn $get(at: u32) -> u32 {
    return atomicLoad(&$words[at]);
}
