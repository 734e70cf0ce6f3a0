// Measures the distance between two 64-bit values as an f32, which is enough to guess an even bin.
//
// A subtraction of f64 in software would take longer than loading the value. So an f64 is first shifted to a 64-bit
// integer, in a unit that all the values of one histogram share. `fixed_point` in crates/histogram/src/guess.rs is the
// same conversion on the host.

#import core/u64

// Returns the exponent field of an f64. A subnormal gives 1, since it has the scale of the least normal floats.
fn ups_double_field(value: vec2u) -> u32 {
    return max((value.y >> 20u) & 0x7ffu, 1u);
}

// Converts an f64 to two's complement, rounding towards zero. The unit lies 9 bits below the last bit of a float whose
// exponent field is `top_field`. The result is meaningless for a value with a higher field.
fn ups_fixed_point(value: vec2u, top_field: u32) -> vec2u {
    let leading_one = min(value.y & 0x7ff00000u, 0x100000u);
    let significand = ups_shl64(vec2(value.x, (value.y & 0xfffffu) | leading_one), 9u);
    let magnitude = ups_shr64(significand, top_field - ups_double_field(value));
    return select(magnitude, ups_sub64(vec2u(), magnitude), value.y >= 0x80000000u);
}

// Returns how far the 64-bit integer `high` lies above `low`.
fn ups_integer_distance(low: vec2u, high: vec2u) -> f32 {
    let distance = ups_sub64(high, low);
    return f32(distance.y) * 4294967296.0 + f32(distance.x);
}

// Returns how far the f64 `value` lies above `low`, in the fixed point of the range from `low` to `high`.
fn ups_double_distance(low: vec2u, high: vec2u, value: vec2u) -> f32 {
    let top_field = max(ups_double_field(low), ups_double_field(high));
    return ups_integer_distance(ups_fixed_point(low, top_field), ups_fixed_point(value, top_field));
}
