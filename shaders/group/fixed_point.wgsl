// Converts floats to and from the wide integers in which a group's sum is kept. The integer has 96 bits for `f32` and
// 128 for `f64`. Its top word takes the sign and the carries of up to 2^30 terms. Below that, the group's largest term
// has at least 40 bits more than its own, and smaller terms are cut off there.
//
// A group with an infinity or a NaN has no use for its finite terms. Its first word counts the terms that are +inf or
// NaN, and its second those that are -inf or NaN.

#import core/arithmetic/float

// The bit of the integer that stands for the group's greatest exponent.
const UPS_FIXED_POINT_TOP = 31u + 32u * UPS_WORDS;

fn ups_negated128(value: vec4u, negates: bool) -> vec4u {
    let high = ups_sub64(vec2u(), ups_add64(value.zw, vec2(u32(!ups_is_zero(value.xy)), 0u)));
    return select(value, vec4(ups_sub64(vec2u(), value.xy), high), negates);
}

// `top_field` is the greatest exponent field in the value's group.
fn ups_to_fixed_point(value: vec2u, top_field: u32) -> vec4u {
    let number = ups_unpack_float(value);
    // The significand starts in the high half of the integer, where its leading bit is bit 126.
    let shift = 126u - UPS_FIXED_POINT_TOP + max(top_field, 1u) - max(ups_field(value), 1u);
    let low = select(
        ups_shr64(number.significand, shift - 64u),
        ups_shl64(number.significand, 64u - shift),
        shift < 64u,
    );
    let finite = ups_negated128(vec4(low, ups_shr64(number.significand, shift)), ups_is_negative(value));
    let is_nan = ups_is_nan(value);
    let special = vec4(u32(is_nan | all(value == UPS_GREATEST)), u32(is_nan | all(value == UPS_LEAST)), 0u, 0u);
    return select(finite, special, top_field == UPS_TOP_FIELD);
}

// Returns the float that is nearest to sum * 2^scale / terms. `sum` is signed, and `terms` is not zero.
fn ups_from_fixed_point(sum: vec4u, scale: i32, terms: u32) -> vec2u {
    let is_negative = sum.w >= 0x80000000u;
    let magnitude = ups_negated128(sum, is_negative);
    // Keep the highest 64 bits, with a sticky bit for the others.
    let zeros = ups_leading_zeros64(magnitude.zw);
    let sticky = vec2(u32(!ups_is_zero(ups_shl64(magnitude.xy, zeros))), 0u);
    let significand = ups_shl64(magnitude.zw, zeros) | ups_shr64(magnitude.xy, 64u - zeros) | sticky;
    var number = ups_normalize(UpsUnpacked(significand, scale + 64 - i32(zeros) + UPS_BIAS + 63));
    if terms > 1u {
        let extra_bits = firstLeadingBit(terms);
        let quotient = ups_divide64(number.significand, terms, extra_bits);
        number = UpsUnpacked(quotient.xy | vec2(u32(quotient.z != 0u), 0u), number.exponent - i32(extra_bits));
    }
    return ups_round(number) | select(vec2u(), UPS_SIGN, is_negative);
}

// Like `ups_from_fixed_point`, for a sum of the results of `ups_to_fixed_point`.
fn ups_float_total(sum: vec4u, top_field: u32, terms: u32) -> vec2u {
    let finite = ups_from_fixed_point(sum, i32(max(top_field, 1u)) - UPS_BIAS - i32(UPS_FIXED_POINT_TOP), terms);
    let special = select(select(UPS_NAN, UPS_LEAST, sum.x == 0u), UPS_GREATEST, sum.y == 0u);
    return select(finite, special, top_field == UPS_TOP_FIELD);
}
