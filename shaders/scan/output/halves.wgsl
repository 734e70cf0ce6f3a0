// As words.wgsl, for f32 that are stored in 16 bits. The other half of a word may be another
// thread's, or not ours at all.

#needs UPS_OUTPUT_WORDS, UPS_OUTPUT_FRACTION
#import core/half

@group(0) @binding(3) var<storage, read_write> ups_output: array<atomic<u32>>;

fn ups_output_word(at: u32) -> u32 {
    return atomicLoad(&ups_output[ups_params.output_at + at]);
}

fn ups_set_output_word(index: u32, word: u32, bits: u32) {
    let half = index * UPS_OUTPUT_WORDS + word + ups_params.output_lead;
    let at = ups_params.output_at + half / 2u;
    let shift = half % 2u * 16u;
    atomicAnd(&ups_output[at], ~(0xffffu << shift));
    atomicOr(&ups_output[at], ups_narrowed(bits, UPS_OUTPUT_FRACTION) << shift);
}
