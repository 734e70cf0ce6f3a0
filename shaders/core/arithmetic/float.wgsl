// IEEE 754 arithmetic, rounded to nearest even, on floats of UPS_BITS bits of which UPS_FRACTION
// are the fraction. It is done in integers, since devices flush subnormals, need not honour
// infinities and may lack f16 and f64. The hardware gets only the f32 operands for which none of
// that matters. It takes the parameter `zero`.

#needs UPS_FRACTION
#import core/element
#import core/u64

const UPS_TOP_FIELD = (1u << (UPS_BITS - 1u - UPS_FRACTION)) - 1u;
const UPS_BIAS = i32(UPS_TOP_FIELD / 2u);
// The lowest bit of the exponent field.
const UPS_UNIT = UPS_TOP_WORD * (1u << (UPS_FRACTION % 32u));
const UPS_INFINITY = UPS_UNIT * UPS_TOP_FIELD;
const UPS_NAN = UPS_INFINITY + UPS_UNIT / 2u;

// Adding -0 changes nothing, whereas adding +0 turns -0 into +0.
const UPS_ZERO = UPS_SIGN;
const UPS_ONE = UPS_UNIT * (UPS_TOP_FIELD / 2u);
const UPS_LEAST = UPS_SIGN + UPS_INFINITY;
const UPS_GREATEST = UPS_INFINITY;

// An f32 sum with a term of this field or more is not subnormal, and depends on no subnormal.
const UPS_HIDES_SUBNORMALS = 32u;

// Stands for significand * 2^(exponent - UPS_BIAS - 63).
struct UpsUnpacked {
    significand: vec2u,
    exponent: i32,
}

fn ups_field(value: vec2u) -> u32 {
    return (value[UPS_WORDS - 1u] >> (UPS_FRACTION % 32u)) & UPS_TOP_FIELD;
}

fn ups_is_nan(value: vec2u) -> bool {
    return ups_less64(UPS_INFINITY, value & ~UPS_SIGN);
}

// Leaves the top bit free for a carry.
fn ups_unpack_float(value: vec2u) -> UpsUnpacked {
    let field = ups_field(value);
    let significand = (value & ~UPS_LEAST) | (UPS_UNIT * min(field, 1u));
    return UpsUnpacked(ups_shl64(significand, 62u - UPS_FRACTION), i32(max(field, 1u)) + 1);
}

fn ups_normalize(number: UpsUnpacked) -> UpsUnpacked {
    let zeros = ups_leading_zeros64(number.significand);
    return UpsUnpacked(ups_shl64(number.significand, zeros), number.exponent - i32(zeros));
}

// The lowest bit remembers whether anything was lost, which is all that rounding needs.
fn ups_shr_sticky(value: vec2u, by: u32) -> vec2u {
    let kept = ups_shr64(value, by);
    return kept | vec2u(u32(any(ups_shl64(kept, by) != value)), 0u);
}

// The nearest non-negative float.
fn ups_round(exact: UpsUnpacked) -> vec2u {
    let number = ups_normalize(exact);
    let field = max(number.exponent, 1);
    let guarded = ups_shr_sticky(number.significand, 61u - UPS_FRACTION + u32(field - number.exponent));
    let rounded = ups_shr64(ups_add64(guarded, vec2u(1u + ((guarded.x >> 2u) & 1u), 0u)), 2u);
    // The leading one, and a carry out of the rounding, add to the exponent field.
    let packed = select(UPS_UNIT * u32(field - 1) + rounded, UPS_INFINITY, u32(field) >= UPS_TOP_FIELD);
    return select(packed, vec2u(), ups_is_zero(exact.significand));
}

// A compiler cannot see through the zero, and so cannot reassociate a chain of operations.
fn ups_pin(result: f32) -> vec2u {
    return vec2u(bitcast<u32>(result) ^ ups_params.zero, 0u);
}

fn ups_add(a: vec2u, b: vec2u) -> vec2u {
    let field = max(ups_field(a), ups_field(b));
    let suits_hardware = (UPS_BITS == 32u) & (field >= UPS_HIDES_SUBNORMALS) & (field < 254u);
    // Two zeros are too common to send a whole subgroup the long way.
    if suits_hardware | ups_is_zero((a | b) & ~UPS_SIGN) {
        return select(a & b, ups_pin(bitcast<f32>(a.x) + bitcast<f32>(b.x)), suits_hardware);
    }
    let swap = ups_less64(a & ~UPS_SIGN, b & ~UPS_SIGN);
    let large = select(a, b, swap);
    let cancels = all((a ^ b) == UPS_SIGN);
    var sum = ups_unpack_float(large);
    let small = ups_unpack_float(select(b, a, swap));
    let aligned = ups_shr_sticky(small.significand, u32(sum.exponent - small.exponent));
    sum.significand = select(
        ups_add64(sum.significand, aligned),
        ups_sub64(sum.significand, aligned),
        ups_is_negative(a ^ b),
    );
    let finite = select(ups_round(sum) | (large & UPS_SIGN), vec2u(), cancels);
    let special = select(large, UPS_NAN, ups_is_nan(large) || cancels);
    return select(finite, special, field == UPS_TOP_FIELD);
}

fn ups_mul(a: vec2u, b: vec2u) -> vec2u {
    let fields = vec2u(ups_field(a), ups_field(b));
    if UPS_BITS == 32u && min(fields.x, fields.y) > 64u && max(fields.x, fields.y) < 190u {
        return ups_pin(bitcast<f32>(a.x) * bitcast<f32>(b.x));
    }
    let left = ups_normalize(ups_unpack_float(a));
    let right = ups_normalize(ups_unpack_float(b));
    let high = ups_mul_high(left.significand, right.significand);
    let finite = ups_round(UpsUnpacked(high, left.exponent + right.exponent + 1 - UPS_BIAS));
    let is_special = max(fields.x, fields.y) == UPS_TOP_FIELD;
    let is_nan = ups_is_nan(a) || ups_is_nan(b) || (is_special && ups_is_zero(high));
    return select(select(finite, UPS_INFINITY, is_special) | ((a ^ b) & UPS_SIGN), UPS_NAN, is_nan);
}

// The upper half of the 128-bit product, with a sticky lowest bit.
fn ups_mul_high(a: vec2u, b: vec2u) -> vec2u {
    let low = ups_mul_words(a.x, b.x);
    let inner = ups_add64(ups_mul_words(a.y, b.x), vec2u(low.y, 0u));
    let outer = ups_add64(ups_mul_words(a.x, b.y), vec2u(inner.x, 0u));
    let high = ups_add64(ups_add64(ups_mul_words(a.y, b.y), vec2u(inner.y, 0u)), vec2u(outer.y, 0u));
    return high | vec2u(u32((low.x | outer.x) != 0u), 0u);
}

// Orders as an unsigned integer, with -0 below +0.
fn ups_order_key(value: vec2u) -> vec2u {
    return value ^ select(UPS_SIGN, UPS_MASK, ups_is_negative(value));
}

fn ups_extreme(a: vec2u, b: vec2u, greater: bool) -> vec2u {
    let extreme = select(a, b, ups_less64(ups_order_key(a), ups_order_key(b)) == greater);
    return select(extreme, UPS_NAN, ups_is_nan(a) || ups_is_nan(b));
}

fn ups_divide(sum: vec2u, terms: u32) -> vec2u {
    if ups_field(sum) == UPS_TOP_FIELD {
        return sum;
    }
    let number = ups_normalize(ups_unpack_float(sum));
    let extra_bits = firstLeadingBit(terms);
    let quotient = ups_divide64(number.significand, terms, extra_bits);
    let sticky = quotient.xy | vec2u(u32(quotient.z != 0u), 0u);
    return ups_round(UpsUnpacked(sticky, number.exponent - i32(extra_bits))) | (sum & UPS_SIGN);
}
