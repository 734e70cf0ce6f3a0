// Floating-point numbers with an unlimited exponent, for the areas of boxes. The area of an f32 box can overflow or
// underflow an f32. A GPU may also flush subnormals, so the floats in a tree are only ever read as bits.

// The number `fraction * 2^exponent`. The fraction's magnitude is either 0 or in [0.5, 1).
struct UpsReal {
    fraction: f32,
    exponent: i32,
}

// Zero has an exponent below that of any other number, so that it never decides how a sum is aligned.
const UPS_REAL_ZERO = UpsReal(0.0, -1000);

// Returns `value * 2^exponent`.
fn ups_real(value: f32, exponent: i32) -> UpsReal {
    if value == 0.0 {
        return UPS_REAL_ZERO;
    }
    let parts = frexp(value);
    return UpsReal(parts.fract, parts.exp + exponent);
}

// Returns the fraction's magnitude as an integer, in units of 2^-24.
fn ups_significand(x: UpsReal) -> u32 {
    return u32(abs(x.fraction) * 16777216.0);
}

// Turns the bits of three f32 into "ordered integers", signed integers that compare as the floats do. Both zeros
// become 0, negating the integer negates the float, and a NaN lies beyond the infinity of its sign.
fn ups_ordered(bits: vec3u) -> vec3i {
    let magnitude = vec3i(bits & vec3u(0x7fffffffu));
    return select(magnitude, -magnitude, bits >= vec3u(0x80000000u));
}

fn ups_is_finite(ordered: vec3i) -> bool {
    return all(abs(ordered) < vec3i(0x7f800000));
}

// Returns the value of an ordered integer, subnormals included.
fn ups_real_of(ordered: i32) -> UpsReal {
    let biased = abs(ordered) >> 23u;
    let significand = (abs(ordered) & 0x7fffff) | (min(biased, 1) << 23u);
    return ups_real(f32(sign(ordered) * significand), max(biased, 1) - 150);
}

fn ups_real_add(a: UpsReal, b: UpsReal) -> UpsReal {
    let top = max(a.exponent, b.exponent);
    let shifts = max(vec2i(a.exponent, b.exponent) - top, vec2i(-64));
    let aligned = ldexp(vec2f(a.fraction, b.fraction), shifts);
    return ups_real(aligned.x + aligned.y, top);
}

fn ups_real_mul(a: UpsReal, b: UpsReal) -> UpsReal {
    return ups_real(a.fraction * b.fraction, a.exponent + b.exponent);
}

// Returns x(y + z) + yz for a box with the sides x, y and z, which is half its surface area.
fn ups_area(sides: array<UpsReal, 3>) -> UpsReal {
    return ups_real_add(ups_real_mul(sides[0], ups_real_add(sides[1], sides[2])), ups_real_mul(sides[1], sides[2]));
}
