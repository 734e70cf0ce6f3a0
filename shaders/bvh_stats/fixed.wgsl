// Signed 64-bit fixed point, as (low word, high word). In f32, rounding a plane would move it by as
// much as the margin that decides whether a vertex is inside.

#import core/u64
#import bvh_stats/real

// x in units of 2^(top - 60). A value too small for that keeps its sign, and one of 2^(top + 1) or
// more stays at least so large.
fn ups_fixed(x: UpsReal, top: i32) -> vec2u {
    let significand = ups_significand(x);
    let shift = min(x.exponent - top, 2) + 36;
    // With `ups_shl64`, the whole walk takes 2% longer on an H100.
    var magnitude: vec2u;
    if shift >= 32 {
        magnitude = vec2u(0u, significand << u32(shift - 32));
    } else if shift > 0 {
        magnitude = vec2u(significand << u32(shift), significand >> u32(32 - shift));
    } else {
        magnitude = vec2u(max(significand >> u32(min(-shift, 31)), min(significand, 1u)), 0u);
    }
    return select(magnitude, ups_sub64(vec2u(), magnitude), x.fraction < 0.0);
}

fn ups_fixed_less(a: vec2u, b: vec2u) -> bool {
    return ups_less64(a ^ vec2u(0u, 1u << 31u), b ^ vec2u(0u, 1u << 31u));
}

fn ups_fixed_max(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, ups_fixed_less(a, b));
}
