// Floats with an exponent of their own. The area of an f32 box can overflow or underflow an f32,
// and a GPU may flush subnormals, so stored floats are only ever read as bits.

// fraction * 2^exponent, where the fraction's magnitude is 0 or in [0.5, 1).
struct UpsReal {
    fraction: f32,
    exponent: i32,
}

const UPS_REAL_ZERO = UpsReal(0.0, -1000);

fn ups_real(value: f32, exponent: i32) -> UpsReal {
    if value == 0.0 {
        return UPS_REAL_ZERO;
    }
    let parts = frexp(value);
    return UpsReal(parts.fract, parts.exp + exponent);
}

// The fraction's magnitude in units of 2^-24.
fn ups_significand(x: UpsReal) -> u32 {
    return u32(abs(x.fraction) * 16777216.0);
}

// Turns f32 bits into integers of the same order, in which both zeros are 0 and NaN lies past
// infinity.
fn ups_ordered(bits: vec3u) -> vec3i {
    let magnitude = vec3i(bits & vec3u(0x7fffffffu));
    return select(magnitude, -magnitude, bits >= vec3u(0x80000000u));
}

fn ups_is_finite(ordered: vec3i) -> bool {
    return all(abs(ordered) < vec3i(0x7f800000));
}

fn ups_real_of(ordered: i32) -> UpsReal {
    let biased = abs(ordered) >> 23u;
    let significand = (abs(ordered) & 0x7fffff) | (min(biased, 1) << 23u);
    return ups_real(f32(sign(ordered) * significand), max(biased, 1) - 150);
}

fn ups_plus(a: UpsReal, b: UpsReal) -> UpsReal {
    let top = max(a.exponent, b.exponent);
    let shifts = max(vec2i(a.exponent, b.exponent) - top, vec2i(-64));
    let aligned = ldexp(vec2f(a.fraction, b.fraction), shifts);
    return ups_real(aligned.x + aligned.y, top);
}

fn ups_times(a: UpsReal, b: UpsReal) -> UpsReal {
    return ups_real(a.fraction * b.fraction, a.exponent + b.exponent);
}

fn ups_area(sides: array<UpsReal, 3>) -> UpsReal {
    return ups_plus(ups_times(sides[0], ups_plus(sides[1], sides[2])), ups_times(sides[1], sides[2]));
}
