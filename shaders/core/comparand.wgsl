// Converts between keys and *comparands*. Like an ordinal (see core/ordinal.wgsl), a comparand is an unsigned integer
// that orders as its key does. The two are the same except for floats in numeric order, whose comparands take half as
// many instructions. Only kernels that merely compare keys can use them: a sort by a range of `bits` exposes the bits
// of the ordinal to the caller.
//
// A float's comparand is its magnitude, negated if the float is negative, plus the magnitude of infinity. So -inf
// becomes 0, and both zeros become the same number. A negative NaN wraps around and joins the positive NaNs above +inf,
// where a single `min` makes them all equal. For a descending order, all bits are then inverted.

#import core/ordinal

// The magnitude of infinity, which is its bits as an integer.
fn ups_infinity_bits() -> vec2u {
    return ups_params.infinity & UPS_MASK;
}

// The mask to XOR into a comparand of floats: all ones for a descending order, and zero for an ascending one.
fn ups_direction() -> vec2u {
    return (ups_params.flip ^ UPS_SIGN) & UPS_MASK;
}

// The ascending comparand of every NaN, which is one more than that of +inf.
fn ups_above_infinity() -> vec2u {
    return (ups_shl64(ups_infinity_bits(), 1u) | vec2(1u, 0u)) & UPS_MASK;
}

// The comparand of both zeros in numeric order.
fn ups_zero_comparand() -> vec2u {
    return ups_infinity_bits() ^ ups_direction();
}

// The comparand of every NaN in numeric order.
fn ups_nan_comparand() -> vec2u {
    return ups_above_infinity() ^ ups_direction();
}

// Converts a sign and a magnitude to two's complement. Applying it again converts back, except that -0 becomes +0.
fn ups_twos_complement(key: vec2u) -> vec2u {
    return select(key, ups_sub64(UPS_SIGN, key), ups_is_negative(key)) & UPS_MASK;
}

// Returns the comparand of `key`. Keys that tie have the same comparand.
fn ups_comparand(key: vec2u) -> vec2u {
    if !UPS_IS_NUMERIC {
        return ups_ordinal(key);
    }
    let number = ups_add64(ups_twos_complement(key), ups_infinity_bits()) & UPS_MASK;
    return ups_min64(number, ups_above_infinity()) ^ ups_direction();
}

// Returns a key that has `comparand`. In numeric order, both zeros come back as +0, and all NaNs as the same NaN.
fn ups_key_with(comparand: vec2u) -> vec2u {
    if !UPS_IS_NUMERIC {
        return ups_key_of(comparand);
    }
    return ups_twos_complement(ups_sub64(comparand ^ ups_direction(), ups_infinity_bits()) & UPS_MASK);
}
