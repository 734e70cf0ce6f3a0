// Wrapping arithmetic on integers of UPS_BITS bits, which are elements as in core/element.wgsl. float.wgsl declares the
// same names, so that a kernel can handle either kind of number by importing `core/arithmetic/*`.

#needs UPS_SIGNED  // 1 if the integers are signed, and 0 if not.
#import core/element
#import core/u64

// The identities of addition, multiplication, maximum and minimum.
const UPS_ZERO = vec2u();
const UPS_ONE = vec2u(1u, 0u);
const UPS_LEAST = UPS_SIGN * UPS_SIGNED;
const UPS_GREATEST = UPS_MASK - UPS_LEAST;

fn ups_add(a: vec2u, b: vec2u) -> vec2u {
    return ups_add64(a, b) & UPS_MASK;
}

fn ups_mul(a: vec2u, b: vec2u) -> vec2u {
    return ups_mul64(a, b) & UPS_MASK;
}

// Returns the maximum of `a` and `b` if `greater` is true, and otherwise the minimum.
fn ups_extreme(a: vec2u, b: vec2u, greater: bool) -> vec2u {
    return select(a, b, ups_less64(a ^ UPS_LEAST, b ^ UPS_LEAST) == greater);
}
