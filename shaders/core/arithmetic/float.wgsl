// IEEE 754 arithmetic in software, on floats of UPS_BITS bits, rounded to nearest with ties to even. The floats are
// elements, as in core/element.wgsl. integer.wgsl declares the same identities, `ups_add`, `ups_mul` and `ups_extreme`.
//
// The work is done in integers because devices flush subnormals, need not honour infinities and NaNs, and may lack f16
// and f64. An operation unpacks its operands, computes with a 64-bit significand, and rounds once. As a fast path, the
// hardware adds and multiplies those f32 operands for which it is sure to give the same result.
//
// Parameter: `zero` is 0, which the compiler cannot know. See `ups_pin`.

#needs UPS_FRACTION  // The number of fraction bits: 10 for f16, 7 for bfloat16, 23 for f32 and 52 for f64.
#import core/element
#import core/u64

// The highest value of the exponent field, which infinities and NaNs have.
const UPS_TOP_FIELD = (1u << (UPS_BITS - 1u - UPS_FRACTION)) - 1u;
const UPS_BIAS = i32(UPS_TOP_FIELD / 2u);
// The lowest bit of the exponent field.
const UPS_UNIT = UPS_TOP_WORD * (1u << (UPS_FRACTION % 32u));
const UPS_INFINITY = UPS_UNIT * UPS_TOP_FIELD;
const UPS_NAN = UPS_INFINITY + UPS_UNIT / 2u;

// The identities of addition, multiplication, maximum and minimum. Addition has -0, because adding +0 would turn -0
// into +0.
const UPS_ZERO = UPS_SIGN;
const UPS_ONE = UPS_UNIT * (UPS_TOP_FIELD / 2u);
const UPS_LEAST = UPS_SIGN + UPS_INFINITY;
const UPS_GREATEST = UPS_INFINITY;

// If one term of an f32 sum has at least this exponent field, then the sum is not subnormal, and a subnormal other term
// is too small to change it. So it does not matter whether the hardware flushes subnormals.
const UPS_HIDES_SUBNORMALS = 32u;

// A magnitude with extra precision, whose value is significand * 2^(exponent - UPS_BIAS - 63).
struct UpsUnpacked {
    significand: vec2u,
    exponent: i32,
}

// Returns a float's biased exponent field.
fn ups_field(value: vec2u) -> u32 {
    return (value[UPS_WORDS - 1u] >> (UPS_FRACTION % 32u)) & UPS_TOP_FIELD;
}

fn ups_is_nan(value: vec2u) -> bool {
    return ups_less64(UPS_INFINITY, value & ~UPS_SIGN);
}

// Unpacks the magnitude of a finite float. The significand's top bit stays clear, to take the carry of an addition.
fn ups_unpack_float(value: vec2u) -> UpsUnpacked {
    let field = ups_field(value);
    let significand = (value & ~UPS_LEAST) | (UPS_UNIT * min(field, 1u));
    return UpsUnpacked(ups_shl64(significand, 62u - UPS_FRACTION), i32(max(field, 1u)) + 1);
}

// Shifts the significand up until its top bit is set, without changing the value.
fn ups_normalize(number: UpsUnpacked) -> UpsUnpacked {
    let zeros = ups_leading_zeros64(number.significand);
    return UpsUnpacked(ups_shl64(number.significand, zeros), number.exponent - i32(zeros));
}

// Shifts right, and sets the lowest bit if any ones were shifted out. Rounding needs no more than this "sticky" bit.
fn ups_shr_sticky(value: vec2u, by: u32) -> vec2u {
    let near = select(value, vec2u(value.y | min(value.x, 1u), 0u), by >= 32u);
    let bits = min(by, 63u) % 32u;
    // The bits that leave each word, at the top of a word. Two shifts are needed, because `bits` may be zero.
    let spilled = (near << vec2u(1u)) << vec2u(31u - bits);
    return vec2u((near.x >> bits) | spilled.y | min(spilled.x, 1u), near.y >> bits);
}

// Returns the non-negative float that is nearest to `number`, or infinity if it overflows. The exponent must be at
// least 1, and the significand's top bit may be clear only if the exponent is 1, which gives a subnormal.
fn ups_pack_float(number: UpsUnpacked) -> vec2u {
    let kept = ups_shr64(number.significand, 63u - UPS_FRACTION);
    let dropped = ups_shl64(number.significand, UPS_FRACTION + 1u);
    // A tie rounds up only if the lowest bit that is kept is odd.
    let rounds_up = (dropped.y | min(dropped.x, 1u) | (kept.x & 1u)) > 0x80000000u;
    // The significand's leading one adds 1 to the exponent field, and so does a carry out of the rounding.
    let packed = UPS_UNIT * u32(number.exponent - 1) + ups_add64(kept, vec2u(u32(rounds_up), 0u));
    return select(packed, UPS_INFINITY, u32(number.exponent) >= UPS_TOP_FIELD);
}

// Returns the non-negative float that is nearest to `exact`, whose exponent may be anything.
fn ups_round(exact: UpsUnpacked) -> vec2u {
    let number = ups_normalize(exact);
    let field = max(number.exponent, 1);
    let in_range = UpsUnpacked(ups_shr_sticky(number.significand, u32(field - number.exponent)), field);
    return select(ups_pack_float(in_range), vec2u(), ups_is_zero(exact.significand));
}

// Returns the bits of a result from the hardware. They pass through an XOR with a zero that the compiler cannot see,
// which stops it from reassociating a chain of float operations.
fn ups_pin(result: f32) -> vec2u {
    return vec2u(bitcast<u32>(result) ^ ups_params.zero, 0u);
}

fn ups_add(a: vec2u, b: vec2u) -> vec2u {
    let field = max(ups_field(a), ups_field(b));
    let suits_hardware = (field >= UPS_HIDES_SUBNORMALS) & (field < 254u);
    // Sums of two zeros also return here. They are too common to send a whole subgroup through the slow code.
    if UPS_BITS == 32u && (suits_hardware | ups_is_zero((a | b) & ~UPS_SIGN)) {
        return select(a & b, ups_pin(bitcast<f32>(a.x) + bitcast<f32>(b.x)), suits_hardware);
    }
    // Align the smaller operand with the larger, and add or subtract the significands.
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
    // A sum is never too small for a subnormal to hold, so it is enough to stop normalizing at the lowest exponent.
    let shift = min(ups_leading_zeros64(sum.significand), u32(sum.exponent - 1));
    let magnitude = ups_pack_float(UpsUnpacked(ups_shl64(sum.significand, shift), sum.exponent - i32(shift)));
    let finite = select(magnitude | (large & UPS_SIGN), vec2u(), cancels);
    let special = select(large, UPS_NAN, ups_is_nan(large) | cancels);
    return select(finite, special, ups_field(large) == UPS_TOP_FIELD);
}

fn ups_mul(a: vec2u, b: vec2u) -> vec2u {
    let fields = vec2u(ups_field(a), ups_field(b));
    // With these exponents, neither the operands nor the product can be subnormal or infinite.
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

// Returns the upper half of the 128-bit product. Its lowest bit is also set if the lower half is not zero.
fn ups_mul_high(a: vec2u, b: vec2u) -> vec2u {
    let low = ups_mul_words(a.x, b.x);
    let inner = ups_add64(ups_mul_words(a.y, b.x), vec2u(low.y, 0u));
    let outer = ups_add64(ups_mul_words(a.x, b.y), vec2u(inner.x, 0u));
    let high = ups_add64(ups_add64(ups_mul_words(a.y, b.y), vec2u(inner.y, 0u)), vec2u(outer.y, 0u));
    return high | vec2u(u32((low.x | outer.x) != 0u), 0u);
}

// Returns an unsigned integer that follows the total order of floats, in which -0 is below +0.
fn ups_order_key(value: vec2u) -> vec2u {
    return value ^ select(UPS_SIGN, UPS_MASK, ups_is_negative(value));
}

// Returns the maximum of `a` and `b` if `greater` is true, and otherwise the minimum. If either is a NaN, so is the
// result.
fn ups_extreme(a: vec2u, b: vec2u, greater: bool) -> vec2u {
    let extreme = select(a, b, ups_less64(ups_order_key(a), ups_order_key(b)) == greater);
    return select(extreme, UPS_NAN, ups_is_nan(a) || ups_is_nan(b));
}

// Divides a float by a positive integer, as a mean needs. An infinity or a NaN is returned as it is.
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
