// Unsigned 64-bit arithmetic, which WebGPU lacks. A number is a `vec2u` with the low word in x. Results wrap.

fn ups_add64(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn ups_sub64(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn ups_less64(a: vec2u, b: vec2u) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn ups_min64(a: vec2u, b: vec2u) -> vec2u {
    return select(b, a, ups_less64(a, b));
}

fn ups_is_zero(value: vec2u) -> bool {
    return (value.x | value.y) == 0u;
}

// Shifts left. Unlike in WGSL, a shift by the full width or more gives zero.
fn ups_shl64(value: vec2u, by: u32) -> vec2u {
    let bits = by % 32u;
    let moved = vec2u(value.x << bits, (value.y << bits) | ((value.x >> 1u) >> (31u - bits)));
    return select(select(moved, vec2u(0u, moved.x), by >= 32u), vec2u(), by >= 64u);
}

// Shifts right. Unlike in WGSL, a shift by the full width or more gives zero.
fn ups_shr64(value: vec2u, by: u32) -> vec2u {
    let bits = by % 32u;
    let moved = vec2u((value.x >> bits) | ((value.y << 1u) << (31u - bits)), value.y >> bits);
    return select(select(moved, vec2u(moved.y, 0u), by >= 32u), vec2u(), by >= 64u);
}

fn ups_leading_zeros64(value: vec2u) -> u32 {
    return countLeadingZeros(select(value.y, value.x, value.y == 0u)) + 32u * u32(value.y == 0u);
}

// The full 64-bit product of two words, built from their 16-bit halves.
fn ups_mul_words(a: u32, b: u32) -> vec2u {
    let inner = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let outer = (a & 0xffffu) * (b >> 16u) + (inner & 0xffffu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (inner >> 16u) + (outer >> 16u));
}

// The low 64 bits of the product.
fn ups_mul64(a: vec2u, b: vec2u) -> vec2u {
    return ups_mul_words(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x);
}

// Returns value * fraction / 2^32, rounded down.
fn ups_scale64(value: vec2u, fraction: u32) -> vec2u {
    return ups_add64(ups_mul_words(value.y, fraction), vec2u(ups_mul_words(value.x, fraction).y, 0u));
}

// Long division of dividend * 2^extra_bits by `divisor`. Returns the quotient, which must fit 64 bits, in xy, and the
// remainder in z.
fn ups_divide64(dividend: vec2u, divisor: u32, extra_bits: u32) -> vec3u {
    var pending = dividend;
    var quotient = vec2u();
    var remainder = 0u;
    for (var bit = 0u; bit < 64u + extra_bits; bit++) {
        let doubled = (remainder << 1u) | (pending.y >> 31u);
        let fits = doubled >= divisor || remainder >= 0x80000000u;
        remainder = doubled - select(0u, divisor, fits);
        quotient = ups_shl64(quotient, 1u) | vec2u(u32(fits), 0u);
        pending = ups_shl64(pending, 1u);
    }
    return vec3u(quotient, remainder);
}
