// The route that a sort takes, as `choose.wgsl` leaves it.

#needs UPS_DIGIT_BITS
#import radix_sort/curve

// Onesweep takes every digit of the keys.
const UPS_BY_DIGITS = 0u;
// Onesweep takes the two digits of the keys' buckets, and `finish.wgsl` does the rest. A key's
// bucket is its top bits, or those of its height on the curve.
const UPS_BY_TOP_BITS = 1u;
const UPS_BY_CURVE = 2u;

// A short input has no choice of these, but a shortcut on the route by digits. See `work.wgsl`.
override UPS_MAY_FINISH_TOP_DIGIT: bool = false;

const UPS_BUCKET_BITS = 16u;
const UPS_BUCKET_SWEEPS = UPS_BUCKET_BITS / UPS_DIGIT_BITS;

struct UpsChoice {
    route: u32,
    // It is kept here because a sweep has no binding left for the caller's.
    count: u32,
    // The sweeps that may have work, and the windows that do.
    sweeps: u32,
    windows: u32,
    // Zero if the keys may be in order already.
    has_descent: u32,
    // How often the plan has run.
    runs: u32,
    reach: UpsReach,
    pieces: array<u32, UPS_CELLS>,
}

// What stands for the height of a sortable key on the route by top bits.
fn ups_top_bits(key: UpsKey) -> u32 {
    return ups_high_word(ups_key_shifted_up(key, UPS_KEY_BITS - ups_params.bits));
}

// The longest bucket with which a window is sure to fit its tile. A curve's buckets are less even.
fn ups_slack(route: u32) -> u32 {
    return select(ups_params.slack, ups_params.slack_on_curve, route == UPS_BY_CURVE);
}

// From one cut to the next.
fn ups_window_stride(route: u32) -> u32 {
    return ups_params.window_tile - ups_slack(route);
}
