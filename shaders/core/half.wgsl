// Converts between f32 and the two 16-bit floats, f16 and bfloat16. All values are passed as bits, and `fraction`, the
// number of fraction bits, selects the format: 10 for f16 and 7 for bfloat16.
//
// WGSL's own conversions are not used, because they may flush subnormals and may round in either direction.

const UPS_BF16_FRACTION = 7u;
// The difference between the exponent biases of f32 and f16, shifted into the exponent field of an f32.
const UPS_F16_REBIAS = 112u << 23u;
// 2^24, the reciprocal of the smallest subnormal f16.
const UPS_F16_STEPS = 16777216.0;

// Converts a 16-bit float to an f32, exactly.
fn ups_widened(half: u32, fraction: u32) -> u32 {
    if fraction == UPS_BF16_FRACTION {
        return half << 16u;
    }
    let size = half & 0x7fffu;
    // For infinities and NaNs, adding the difference twice fills the exponent field with ones.
    let normal = (size << 13u) + UPS_F16_REBIAS * select(1u, 2u, size >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(size) * (1.0 / UPS_F16_STEPS));
    return select(normal, subnormal, size < 0x400u) | ((half & 0x8000u) << 16u);
}

// Shifts `word` right by `bits`, rounding to nearest with ties to even.
fn ups_shr_rounded(word: u32, bits: u32) -> u32 {
    return (word + (1u << (bits - 1u)) - 1u + ((word >> bits) & 1u)) >> bits;
}

// Converts an f32 to a 16-bit float, rounding to nearest with ties to even. A NaN keeps its sign but not its payload.
fn ups_narrowed(single: u32, fraction: u32) -> u32 {
    let size = single & 0x7fffffffu;
    var half = ups_shr_rounded(size, 16u);
    if fraction != UPS_BF16_FRACTION {
        let least_normal = UPS_F16_REBIAS + (1u << 23u);
        let normal = min(ups_shr_rounded(size - UPS_F16_REBIAS, 13u), 0x7c00u);
        // Subnormals are rounded in integers, because some drivers' `round` takes ties away from zero. A shift by 25
        // bits already leaves zero, so it need never be longer.
        let lost_bits = min(126u - (min(size, least_normal) >> 23u), 25u);
        let subnormal = ups_shr_rounded((size & 0x7fffffu) | 0x800000u, lost_bits);
        half = select(normal, subnormal, size < least_normal);
    }
    return select(half, 0x7fffu, size > 0x7f800000u) | ((single >> 16u) & 0x8000u);
}
