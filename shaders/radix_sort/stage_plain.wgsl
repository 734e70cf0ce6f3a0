// The stage of a kernel that only moves words. On DX12 every access to an atomic is a
// read-modify-write.

var<workgroup> ups_stage: array<u32, UPS_STAGE_WORDS>;

fn ups_stage_word(at: u32, word: u32) {
    ups_stage[at] = word;
}

fn ups_staged_word(at: u32) -> u32 {
    return ups_stage[at];
}
