// A key's comparand is an unsigned number that orders as the key does, for kernels that only compare keys.
// It is the key's ordinal, except for floats in numeric order. Those get a numbering that takes half the
// instructions, and whose bits no caller sees, whereas a sort by `bits` shows the bits of an ordinal.
//
// A float's comparand is its signed magnitude plus the magnitude of infinity. So -inf is 0, both zeros get one
// number, and a negative NaN wraps around to join the positive ones above +inf, where one minimum ties them.

#import core/ordinal

fn ups_infinite_size() -> vec2u {
    return ups_params.infinity & UPS_MASK;
}

// All ones for descending floats, and zero for ascending ones.
fn ups_direction() -> vec2u {
    return (ups_params.flip ^ UPS_SIGN) & UPS_MASK;
}

fn ups_above_infinity() -> vec2u {
    return (ups_shl64(ups_infinite_size(), 1u) | vec2(1u, 0u)) & UPS_MASK;
}

// The comparand of both zeros in numeric order.
fn ups_zero_comparand() -> vec2u {
    return ups_infinite_size() ^ ups_direction();
}

// The comparand of every NaN in numeric order.
fn ups_nan_comparand() -> vec2u {
    return ups_above_infinity() ^ ups_direction();
}

// Turns a sign and a magnitude into two's complement. Applied again it gives them back, with +0 for -0.
fn ups_twos_complement(key: vec2u) -> vec2u {
    return select(key, ups_sub64(UPS_SIGN, key), ups_is_negative(key)) & UPS_MASK;
}

fn ups_comparand(key: vec2u) -> vec2u {
    if !UPS_IS_NUMERIC {
        return ups_ordinal(key);
    }
    let number = ups_add64(ups_twos_complement(key), ups_infinite_size()) & UPS_MASK;
    return ups_min64(number, ups_above_infinity()) ^ ups_direction();
}

// A key with this comparand. In numeric order it is +0 for both zeros, and one NaN for all of them.
fn ups_key_with(comparand: vec2u) -> vec2u {
    if !UPS_IS_NUMERIC {
        return ups_key_of(comparand);
    }
    return ups_twos_complement(ups_sub64(comparand ^ ups_direction(), ups_infinite_size()) & UPS_MASK);
}
