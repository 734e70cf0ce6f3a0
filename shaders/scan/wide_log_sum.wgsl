// Log-sum-exp of f64 numbers, in integer arithmetic, since no device has an exponential of f64.
//
// As in core/log_sum.wgsl, a log-sum is the largest of the numbers and the *rest*, which is the sum of
// `exp(number - largest)` over all the others. Here the rest is a fixed-point `vec3u`, with 64 bits of fraction in xy
// and its whole part in z. A *fraction* is a `vec2u` that counts units of 2^-64.

#import core/arithmetic/float

struct UpsWideLogSum {
    largest: vec2u,
    rest: vec3u,
}

// ln(2) as a fraction.
const UPS_LN_2 = vec2(0xd1cf79acu, 0xb17217f7u);
// The degree of the exponential's Taylor series, whose error is then under 2^-64 for every fraction.
const UPS_EXP_DEGREE = 20u;
// 2^125 / 20!
const UPS_EXP_DIVISOR = vec2(0x1011283du, 0xf2a15d20u);

// Returns `2^63 * exp(-y)` for a fraction `y`.
fn ups_exp_of_fraction(y: vec2u) -> vec2u {
    // Horner's rule on 4 * 20! times the series, whose coefficients are then whole numbers and need no table. A bound
    // that the compiler cannot see keeps it from unrolling the loop.
    var coefficient = vec2(4u, 0u);
    var sum = coefficient;
    for (var n = UPS_EXP_DEGREE; n > min(ups_params.zero, 1u); n--) {
        coefficient = ups_mul64(coefficient, vec2(n, 0u));
        sum = ups_sub64(coefficient, ups_mul_high(sum, y));
    }
    return ups_mul_high(sum, UPS_EXP_DIVISOR);
}

// Multiplies a rest by the fraction `factor`.
fn ups_scale_rest(number: vec3u, factor: vec2u) -> vec3u {
    let whole = vec3(ups_mul64(factor, vec2(number.z, 0u)), ups_scale64(factor, number.z).y);
    return ups_add_rests(whole, vec3(ups_mul_high(number.xy, factor), 0u));
}

fn ups_add_rests(a: vec3u, b: vec3u) -> vec3u {
    let fraction = ups_add64(a.xy, b.xy);
    return vec3(fraction, a.z + b.z + u32(ups_less64(fraction, a.xy)));
}

// Divides a rest by 2^bits.
fn ups_shr_rest(rest: vec3u, bits: u32) -> vec3u {
    let whole = vec2(rest.z, 0u);
    let moved = select(ups_shl64(whole, 64u - bits), ups_shr64(whole, bits - 64u), bits > 64u);
    return vec3(ups_shr64(rest.xy, bits) | moved, ups_shr64(whole, bits).x);
}

// Multiplies a rest by `exp(-gap)`, for an f64 `gap` above 0 and below 64.
fn ups_lower_rest(rest: vec3u, gap: vec2u) -> vec3u {
    // The gap is `significand * 2^up` units of 2^-64.
    let number = ups_unpack_float(gap);
    let up = u32(max(number.exponent - UPS_BIAS + 1, 0));
    let significand = ups_shr64(number.significand, u32(max(UPS_BIAS - 1 - number.exponent, 0)));
    // Take out whole multiples of ln(2), perhaps one too few. What is left is below 1, so the whole parts cancel.
    let halvings = u32(f32(significand.y) * f32(1u << min(up, 8u)) * (1.44269 / 4294967296.0));
    let left = ups_sub64(ups_shl64(significand, up), ups_mul64(UPS_LN_2, vec2(halvings, 0u)));
    // The factor must stay below 1 to be a fraction.
    let below_one = ups_min64(ups_exp_of_fraction(left), ~UPS_SIGN);
    return ups_shr_rest(ups_scale_rest(rest, ups_shl64(below_one, 1u)), halvings);
}

// Returns the log-sum of the numbers of both `a` and `b`. A NaN counts as the largest number.
fn ups_add_wide_log_sums(a: UpsWideLogSum, b: UpsWideLogSum) -> UpsWideLogSum {
    let is_b_larger = ups_is_nan(b.largest)
        | (ups_less64(ups_order_key(a.largest), ups_order_key(b.largest)) & !ups_is_nan(a.largest));
    let largest = select(a.largest, b.largest, is_b_larger);
    let gap = ups_add(largest, select(b.largest, a.largest, is_b_larger) ^ UPS_SIGN) & ~UPS_SIGN;
    var added = select(b.rest, a.rest, is_b_larger) + vec3(0u, 0u, 1u);
    // A gap of 64 or more leaves nothing, and so does one that is infinite or NaN.
    if ups_field(gap) >= u32(UPS_BIAS) + 6u {
        added = vec3u();
    } else if !ups_is_zero(gap) {
        added = ups_lower_rest(added, gap);
    }
    return UpsWideLogSum(largest, ups_add_rests(select(a.rest, b.rest, is_b_larger), added));
}

// Returns the f64 that a log-sum stands for, `largest + ln(1 + rest)`.
fn ups_wide_log_sum_value(sum: UpsWideLogSum) -> vec2u {
    // 1 + rest is `2^doublings * mantissa`, with a mantissa from 1 to 2 in units of 2^-63.
    let doublings = firstLeadingBit(sum.rest.z + 1u);
    let mantissa = ups_shr64(sum.rest.xy, doublings + 1u) | vec2(0u, (sum.rest.z + 1u) << (31u - doublings));
    // The hardware guesses its logarithm a little too high, so that `mantissa * exp(-guess)` is `1 - error`.
    let guess = vec2(0u, u32((log(f32(mantissa.y) / 2147483648.0) + 1e-5) * 4294967296.0));
    let error = ups_sub64(vec2u(), ups_shl64(ups_mul_high(mantissa, ups_exp_of_fraction(guess)), 2u));
    // Three terms of the series of `-ln(1 - error)` correct the guess, and the last needs few bits.
    let square = ups_mul_high(error, error);
    let terms = ups_add64(ups_add64(error, ups_shr64(square, 1u)), vec2(ups_mul_high(square, error).x / 3u, 0u));
    let logarithm = ups_sub64(guess, ups_min64(terms, guess));
    // The whole logarithm is below 32, so it is summed in units of 2^-59.
    let of_doublings = ups_scale64(UPS_LN_2, doublings << 27u);
    let excess = ups_round(UpsUnpacked(ups_add64(of_doublings, ups_shr64(logarithm, 5u)), UPS_BIAS + 4));
    return select(ups_add(sum.largest, excess), sum.largest, all(sum.rest == vec3u()));
}
