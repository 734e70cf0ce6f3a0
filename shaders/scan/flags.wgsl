// Flags of UPS_FLAG_BITS bits each, the first in the lowest bits of its word.

#needs UPS_FLAG_BITS
#import core/words

const UPS_FLAGS_PER_WORD = 32u / UPS_FLAG_BITS;

@group(0) @binding(4) var<storage, read> ups_flags: array<u32>;

// Past the last flag the answer may be anything.
fn ups_is_flagged(index: u32) -> bool {
    let word = ups_flags[min(ups_params.flags_at + index / UPS_FLAGS_PER_WORD, arrayLength(&ups_flags) - 1u)];
    return ((word >> (index % UPS_FLAGS_PER_WORD * UPS_FLAG_BITS)) & ups_low_bits(UPS_FLAG_BITS)) != 0u;
}
