// An f16 as a term of an exact sum. A finite one is a whole number of steps of 2^-24, and under 2^40 of them,
// so raised by 2^40 steps it is a positive integer. Flags in the sum's top word remember the rest.

#import core/arithmetic/float
#import scatter_nd/exact_sum

const UPS_RAISE = vec2(0u, 1u << 8u);

// A NaN counts as both infinities.
const UPS_HAS_INFINITY = 1u << 31u;
const UPS_HAS_NEGATIVE_INFINITY = 1u << 30u;
// Without a term whose sign is clear, a sum of zero is -0.
const UPS_HAS_CLEAR_SIGN = 1u << 29u;
const UPS_SUM_FLAGS = UPS_HAS_INFINITY | UPS_HAS_NEGATIVE_INFINITY | UPS_HAS_CLEAR_SIGN;

fn ups_term(value: vec2u) -> vec3u {
    let field = ups_field(value);
    let is_negative = ups_is_negative(value);
    var steps = ups_shl64((value & ~UPS_LEAST) | (UPS_UNIT * min(field, 1u)), max(field, 1u) - 1u);
    var flags = select(UPS_HAS_CLEAR_SIGN, 0u, is_negative);
    if field == UPS_TOP_FIELD {
        steps = vec2u();
        flags |= select(0u, UPS_HAS_INFINITY, !is_negative | ups_is_nan(value));
        flags |= select(0u, UPS_HAS_NEGATIVE_INFINITY, is_negative | ups_is_nan(value));
    }
    return vec3(select(ups_add64(UPS_RAISE, steps), ups_sub64(UPS_RAISE, steps), is_negative), flags);
}

// The mean is rounded once, to nearest even.
fn ups_mean_of(sum: vec3u, terms: u32) -> vec2u {
    let raised = ups_divide_sum(vec3(sum.xy, sum.z & ~UPS_SUM_FLAGS), terms);
    let is_negative = ups_less64(raised.xy, UPS_RAISE);
    // The mean's size is `steps + rest / terms`.
    var steps = ups_sub64(raised.xy, UPS_RAISE);
    var rest = raised.z;
    if is_negative {
        steps = ups_sub64(ups_sub64(UPS_RAISE, raised.xy), vec2(u32(rest != 0u), 0u));
        rest = (terms - rest) % terms;
    }
    // Two more bits tell rounding whether the rest is nothing, under a half, a half or over it.
    let quarters = select(0u, 1u + u32(rest >= terms - rest) + u32(rest > terms - rest), rest != 0u);
    let size = ups_round(UpsUnpacked(ups_shl64(steps, 2u) | vec2(quarters, 0u), UPS_BIAS + 63 - 26));
    let finite = size | select(vec2u(), UPS_SIGN, is_negative | ((sum.z & UPS_HAS_CLEAR_SIGN) == 0u));

    let has_infinity = (sum.z & UPS_HAS_INFINITY) != 0u;
    let has_negative_infinity = (sum.z & UPS_HAS_NEGATIVE_INFINITY) != 0u;
    let infinite = select(UPS_LEAST, select(UPS_INFINITY, UPS_NAN, has_negative_infinity), has_infinity);
    return select(finite, infinite, has_infinity | has_negative_infinity);
}
