// Between f32 and the floats of 16 bits, of which `fraction` are the fraction: 10 for f16 and 7 for
// bfloat16. All are given as bits. The built-in conversions may flush subnormals and round either way.

const UPS_BF16_FRACTION = 7u;
// Between the exponents of f16 and f32, in an f32's field.
const UPS_F16_REBIAS = 112u << 23u;
// The inverse of the least f16.
const UPS_F16_STEPS = 16777216.0;

fn ups_widened(half: u32, fraction: u32) -> u32 {
    if fraction == UPS_BF16_FRACTION {
        return half << 16u;
    }
    let size = half & 0x7fffu;
    let normal = (size << 13u) + UPS_F16_REBIAS * select(1u, 2u, size >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(size) * (1.0 / UPS_F16_STEPS));
    return select(normal, subnormal, size < 0x400u) | ((half & 0x8000u) << 16u);
}

// To nearest, and ties to even.
fn ups_without_low_bits(word: u32, bits: u32) -> u32 {
    return (word + (1u << (bits - 1u)) - 1u + ((word >> bits) & 1u)) >> bits;
}

fn ups_narrowed(single: u32, fraction: u32) -> u32 {
    let size = single & 0x7fffffffu;
    var half = ups_without_low_bits(size, 16u);
    if fraction != UPS_BF16_FRACTION {
        let least_normal = UPS_F16_REBIAS + (1u << 23u);
        let normal = min(ups_without_low_bits(size - UPS_F16_REBIAS, 13u), 0x7c00u);
        // In integers, since some drivers' `round` takes ties away from zero. Losing 25 bits leaves zero.
        let lost_bits = min(126u - (min(size, least_normal) >> 23u), 25u);
        let subnormal = ups_without_low_bits((size & 0x7fffffu) | 0x800000u, lost_bits);
        half = select(normal, subnormal, size < least_normal);
    }
    return select(half, 0x7fffu, size > 0x7f800000u) | ((single >> 16u) & 0x8000u);
}
