// The stage of a kernel that also counts in it.

var<workgroup> ups_stage: array<atomic<u32>, UPS_STAGE_WORDS>;

fn ups_stage_word(at: u32, word: u32) {
    atomicStore(&ups_stage[at], word);
}

fn ups_staged_word(at: u32) -> u32 {
    return atomicLoad(&ups_stage[at]);
}
