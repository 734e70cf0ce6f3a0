// The flags of an exact sum of 16-bit floats, which record what its integer cannot; see exact_sum.wgsl. They are the
// top bits of one of the sum's words, and are combined by OR.

#import core/arithmetic/float

// A NaN sets both infinities, since their sum is NaN as well.
const UPS_HAS_INFINITY = 1u << 31u;
const UPS_HAS_NEGATIVE_INFINITY = 1u << 30u;
// Some term has a clear sign bit. If none has, a sum of zero is -0.
const UPS_HAS_CLEAR_SIGN = 1u << 29u;
const UPS_SUM_FLAGS = UPS_HAS_INFINITY | UPS_HAS_NEGATIVE_INFINITY | UPS_HAS_CLEAR_SIGN;

// Returns the flags of one float's term.
fn ups_flags_of(value: vec2u) -> u32 {
    let is_negative = ups_is_negative(value);
    var flags = select(UPS_HAS_CLEAR_SIGN, 0u, is_negative);
    if ups_field(value) == UPS_TOP_FIELD {
        flags |= select(0u, UPS_HAS_INFINITY, !is_negative | ups_is_nan(value));
        flags |= select(0u, UPS_HAS_NEGATIVE_INFINITY, is_negative | ups_is_nan(value));
    }
    return flags;
}

// Returns the mean of a sum with these `flags`, given the magnitude and the sign that its finite terms lead to.
fn ups_flagged_mean(size: vec2u, is_negative: bool, flags: u32) -> vec2u {
    let finite = size | select(vec2u(), UPS_SIGN, is_negative | ((flags & UPS_HAS_CLEAR_SIGN) == 0u));
    let has_infinity = (flags & UPS_HAS_INFINITY) != 0u;
    let has_negative_infinity = (flags & UPS_HAS_NEGATIVE_INFINITY) != 0u;
    let infinite = select(UPS_LEAST, select(UPS_INFINITY, UPS_NAN, has_negative_infinity), has_infinity);
    return select(finite, infinite, has_infinity | has_negative_infinity);
}
