// The functions on 64-bit numbers that a caller's WGSL may call, which docs/transforms.md lists. A number is a `vec2u`
// with the low word in x. Integers wrap, floats follow IEEE 754, and conversions do what Rust's `as` does.
//
// No kernel imports this file, because a kernel may have float arithmetic of another size. Instead it is composed
// alone, with UPS_BITS = 64, and appended to a caller's source under other names; see `shader/user/numbers64.rs`.

#import core/arithmetic/float
#import core/half

// ---- Shared steps ----

fn ups_negated64(value: vec2u, negates: bool) -> vec2u {
    return select(value, ups_sub64(vec2u(), value), negates);
}

// Returns the unsigned integer `magnitude`, exactly.
fn ups_unpack_integer(magnitude: vec2u) -> UpsUnpacked {
    return UpsUnpacked(magnitude, UPS_BIAS + 63);
}

// Returns the bits of the non-negative f32 that is nearest to `exact`, or of infinity if it overflows.
fn ups_round_to_single(exact: UpsUnpacked) -> u32 {
    let number = ups_normalize(exact);
    let exponent = number.exponent - UPS_BIAS + 127;
    let field = max(exponent, 1);
    // This keeps the 24 bits of an f32's significand, and 7 more to round by.
    let kept = ups_shr_sticky(number.significand, u32(33 + field - exponent)).x;
    let packed = (u32(field - 1) << 23u) + ups_shr_rounded(kept, 7u);
    return select(select(packed, 0x7f800000u, field >= 255), 0u, ups_is_zero(exact.significand));
}

// Returns the whole part of an f64's magnitude, or `most` if that is less. A NaN gives zero.
fn ups_truncated(value: vec2u, most: vec2u) -> vec2u {
    let number = ups_normalize(ups_unpack_float(value));
    let shift = UPS_BIAS + 63 - number.exponent;
    let whole = select(ups_min64(ups_shr64(number.significand, u32(shift)), most), most, shift < 0);
    return select(whole, vec2u(), ups_is_nan(value));
}

// Whether two f64 are both zeros, of either sign.
fn ups_are_zeros(a: vec2u, b: vec2u) -> bool {
    return ups_is_zero((a | b) & ~UPS_SIGN);
}

// ---- u64 ----

fn u64_add(a: vec2u, b: vec2u) -> vec2u {
    return ups_add64(a, b);
}

fn u64_sub(a: vec2u, b: vec2u) -> vec2u {
    return ups_sub64(a, b);
}

fn u64_mul(a: vec2u, b: vec2u) -> vec2u {
    return ups_mul64(a, b);
}

fn u64_equal(a: vec2u, b: vec2u) -> bool {
    return all(a == b);
}

fn u64_less(a: vec2u, b: vec2u) -> bool {
    return ups_less64(a, b);
}

fn u64_less_equal(a: vec2u, b: vec2u) -> bool {
    return !ups_less64(b, a);
}

fn u64_from_u32(a: u32) -> vec2u {
    return vec2u(a, 0u);
}

fn u64_from_f32(a: f32) -> vec2u {
    return f64_to_u64(f64_from_f32(a));
}

fn u64_to_u32(a: vec2u) -> u32 {
    return a.x;
}

fn u64_to_f32(a: vec2u) -> f32 {
    return bitcast<f32>(ups_round_to_single(ups_unpack_integer(a)));
}

// ---- i64 ----

fn i64_add(a: vec2u, b: vec2u) -> vec2u {
    return ups_add64(a, b);
}

fn i64_sub(a: vec2u, b: vec2u) -> vec2u {
    return ups_sub64(a, b);
}

fn i64_mul(a: vec2u, b: vec2u) -> vec2u {
    return ups_mul64(a, b);
}

fn i64_equal(a: vec2u, b: vec2u) -> bool {
    return all(a == b);
}

fn i64_less(a: vec2u, b: vec2u) -> bool {
    return ups_less64(a ^ UPS_SIGN, b ^ UPS_SIGN);
}

fn i64_less_equal(a: vec2u, b: vec2u) -> bool {
    return !i64_less(b, a);
}

fn i64_from_i32(a: i32) -> vec2u {
    return bitcast<vec2u>(vec2i(a, a >> 31u));
}

fn i64_from_f32(a: f32) -> vec2u {
    return f64_to_i64(f64_from_f32(a));
}

fn i64_to_i32(a: vec2u) -> i32 {
    return bitcast<i32>(a.x);
}

fn i64_to_f32(a: vec2u) -> f32 {
    let magnitude = ups_round_to_single(ups_unpack_integer(ups_negated64(a, ups_is_negative(a))));
    return bitcast<f32>(magnitude | (a.y & UPS_SIGN.y));
}

// ---- f64 ----

fn f64_add(a: vec2u, b: vec2u) -> vec2u {
    return ups_add(a, b);
}

fn f64_sub(a: vec2u, b: vec2u) -> vec2u {
    return ups_add(a, b ^ UPS_SIGN);
}

fn f64_mul(a: vec2u, b: vec2u) -> vec2u {
    return ups_mul(a, b);
}

fn f64_is_nan(a: vec2u) -> bool {
    return ups_is_nan(a);
}

fn f64_equal(a: vec2u, b: vec2u) -> bool {
    return (all(a == b) & !ups_is_nan(a)) | ups_are_zeros(a, b);
}

fn f64_less_equal(a: vec2u, b: vec2u) -> bool {
    return f64_less(a, b) | f64_equal(a, b);
}

fn f64_less(a: vec2u, b: vec2u) -> bool {
    let is_ordered = !(ups_is_nan(a) | ups_is_nan(b) | ups_are_zeros(a, b));
    return is_ordered & ups_less64(ups_order_key(a), ups_order_key(b));
}

fn f64_from_u64(a: vec2u) -> vec2u {
    return ups_round(ups_unpack_integer(a));
}

fn f64_from_i64(a: vec2u) -> vec2u {
    return f64_from_u64(ups_negated64(a, ups_is_negative(a))) | (a & UPS_SIGN);
}

fn f64_from_u32(a: u32) -> vec2u {
    return f64_from_u64(u64_from_u32(a));
}

fn f64_from_i32(a: i32) -> vec2u {
    return f64_from_i64(i64_from_i32(a));
}

fn f64_from_f32(a: f32) -> vec2u {
    let bits = bitcast<u32>(a);
    let field = (bits >> 23u) & 0xffu;
    let fraction = bits & 0x7fffffu;
    // The lowest bit of an f32's significand is worth 2^(field - 150).
    let exact = UpsUnpacked(vec2u(fraction | (min(field, 1u) << 23u), 0u), UPS_BIAS + 63 + i32(max(field, 1u)) - 150);
    let special = select(UPS_NAN, UPS_INFINITY, fraction == 0u);
    return select(ups_round(exact), special, field == 0xffu) | (vec2u(bits) & UPS_SIGN);
}

fn f64_to_f32(a: vec2u) -> f32 {
    let magnitude = select(ups_round_to_single(ups_unpack_float(a)), 0x7fc00000u, ups_is_nan(a));
    return bitcast<f32>(magnitude | (a.y & UPS_SIGN.y));
}

fn f64_to_u64(a: vec2u) -> vec2u {
    return ups_truncated(a, select(UPS_MASK, vec2u(), ups_is_negative(a)));
}

fn f64_to_u32(a: vec2u) -> u32 {
    return ups_truncated(a, vec2u(select(~0u, 0u, ups_is_negative(a)), 0u)).x;
}

fn f64_to_i64(a: vec2u) -> vec2u {
    return ups_negated64(ups_truncated(a, select(~UPS_SIGN, UPS_SIGN, ups_is_negative(a))), ups_is_negative(a));
}

fn f64_to_i32(a: vec2u) -> i32 {
    let magnitude = ups_truncated(a, vec2u(0x7fffffffu + u32(ups_is_negative(a)), 0u));
    return bitcast<i32>(ups_negated64(magnitude, ups_is_negative(a)).x);
}
