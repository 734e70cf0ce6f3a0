// Log-sum-exp of f32 numbers, `ln(exp(a) + exp(b) + ...)`, in one pass and without overflow.
//
// A *log-sum* is a `vec2u` of the bits of two floats. In x is the largest of the numbers, and in y the *rest*: the sum
// of `exp(number - largest)` over all the other numbers. It stands for `largest + ln(1 + rest)`. So one number alone is
// that number and a zero, and a long line loses no more precision than a float sum does.
//
// Infinities and NaNs are only handled as bits, because a compiler may assume that there are none.

#import core/float_order

const UPS_LOG_SUM_INFINITY = 0x7f800000u;
// The log-sum of no numbers, which is -inf.
const UPS_EMPTY_LOG_SUM = vec2(0xff800000u, 0u);

// Returns `lower - upper` for finite floats, given as bits, but at least -128, whose exponential is zero in an f32.
fn ups_log_sum_gap(lower: u32, upper: u32) -> f32 {
    // The difference of two halves cannot overflow.
    return 2.0 * max(0.5 * bitcast<f32>(lower) - 0.5 * bitcast<f32>(upper), -64.0);
}

// Returns the log-sum of the numbers of both `a` and `b`. A NaN counts as the largest number. Equal infinities count as
// equal numbers, so the rest of +inf tells how many more there are. It has no branch, which FXC is slow to compile.
fn ups_add_log_sums(a: vec2u, b: vec2u) -> vec2u {
    let sizes = vec2(a.x, b.x) & vec2(0x7fffffffu);
    let flips = vec2(ups_float_flip(a.x, true), ups_float_flip(b.x, true)) >> vec2(1u);
    let ordered = bitcast<vec2i>(select(vec2(a.x, b.x) ^ flips, sizes, sizes > vec2(UPS_LOG_SUM_INFINITY)));
    let upper = select(a, b, ordered.x < ordered.y);
    let lower = select(b, a, ordered.x < ordered.y);
    let are_finite = max(sizes.x, sizes.y) < UPS_LOG_SUM_INFINITY;
    let gap = ups_log_sum_gap(select(0u, lower.x, are_finite), select(0u, upper.x, are_finite));
    let scale = select(select(0.0, exp(gap), are_finite), 1.0, a.x == b.x);
    // An explicit `fma` leaves a compiler no choice of what to fuse, so that every copy of this code rounds alike.
    return vec2(upper.x, bitcast<u32>(fma(1.0 + bitcast<f32>(lower.y), scale, bitcast<f32>(upper.y))));
}

// Returns `ln(1 + rest)`, which is how far a log-sum lies above its largest number.
fn ups_log_sum_excess(sum: vec2u) -> f32 {
    let rest = bitcast<f32>(sum.y);
    // Near 1, WGSL's `log` has only an absolute error bound. The series of 2 * atanh(s) keeps a small result precise.
    let s = rest / (2.0 + rest);
    let square = s * s;
    let series = s * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0))));
    return select(log(1.0 + rest), series, rest < 0.25);
}

// Returns the bits of the f32 that a log-sum stands for.
fn ups_log_sum_value(sum: vec2u) -> u32 {
    let is_largest = (sum.y == 0u) | ((sum.x & 0x7fffffffu) >= UPS_LOG_SUM_INFINITY);
    let value = bitcast<f32>(select(sum.x, 0u, is_largest)) + ups_log_sum_excess(sum);
    return select(bitcast<u32>(value), sum.x, is_largest);
}
