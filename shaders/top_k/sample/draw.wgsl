// Token sampling: an overview of this folder, and the rules of a draw that all its kernels share.
//
// A token's *mass* is its unnormalized probability as an integer, which is UPS_BEST_MASS for the likeliest token.
// Sums of integers are the same in any order, so a draw is repeatable, and every kernel draws the same token. Imagine
// the tokens laid end to end, the likeliest first, each as long as its mass. Every filter keeps a prefix of that
// sequence, so a filter comes down to one number: the total mass that it keeps. A draw has these steps:
//
// 1. Find the likeliest token, which the masses are relative to.
// 2. Add up the mass that top-k keeps, and the mass that min-p keeps.
// 3. For top-p, find the token at which the nucleus ends, and so the mass of the nucleus.
// 4. Find the logit at the random fraction of the smallest of those totals.
// 5. Find the index of the right token among those that have that logit.
//
// The kernels differ in how they find what lies at a distance along the sequence. `short_rows.wgsl` sorts each row.
// `long_rows.wgsl` runs a radix select, with a workgroup for each row. When the rows are too few to fill the device,
// `fill_buckets.wgsl` first cuts them into buckets, so that the select has to look at only a small part of a row.
// Before any of them, `randoms.wgsl` may make the random words from a seed. After them, `log_probabilities.wgsl` may
// find how likely the drawn tokens were.
//
// A token's *ordinal* here is an unsigned integer that rises as its logit falls; see `ups_from_infinity`.
// UPS_LOGIT_FRACTION is the number of fraction bits in a logit, which tells f16 from bfloat16. The kernels take the
// parameters of `LogitRows` and `SampleParams`.

#needs UPS_LOGIT_FRACTION
#import core/half
#import core/ordinal
#import top_k/sample/logits

const UPS_BEST_MASS = 1u << 31u;
const UPS_INFINITE_FLOAT = 0x7f800000u;
// The bits of 2^-100. Below this temperature the draw is greedy: it takes the likeliest token.
const UPS_LEAST_TEMPERATURE = 27u << 23u;
const UPS_LOG2_E = 1.442695041;
// Twice the relative error of rounding to an f32.
const UPS_F32_ERROR = 0x1p-23;
// The relative error of a probability after both the caller's `log` and this kernel's `exp2` have rounded it. A
// token that misses the boundary of top-p or min-p by less than this counts as lying on the boundary.
const UPS_PROBABILITY_ERROR = 0x1p-18;

// The four words of a `Sampling`: temperature, top-k, top-p and min-p. The rows' lie `settings_stride` words apart.
@group(0) @binding(3) var<storage, read> ups_settings: array<u32>;
// For each row, a uniformly random word, which is read as a fraction of 2^32.
@group(0) @binding(4) var<storage, read> ups_randoms: array<u32>;
// For each row, the index of the drawn token, or UPS_NONE.
@group(0) @binding(5) var<storage, read_write> ups_tokens: array<u32>;

// What a thread knows about its row, with the settings clamped to their valid ranges. Floats are kept as their bits,
// because a compiler may mishandle an f32 that is infinite or NaN.
struct UpsDraw {
    // The number of the row's logits that lie within the count.
    live: u32,
    temperature: u32,
    top_k: u32,
    top_p: u32,
    min_p: u32,
    // The likeliest token's ordinal, or UPS_NONE if no token can be drawn.
    best: u32,
}

var<private> ups_draw: UpsDraw;

// Returns a logit's ordinal in descending total order, minus that of +inf. So +inf is 0, and the positive NaNs,
// which would come first, wrap around to join the negative ones after -inf.
fn ups_from_infinity(logit: u32) -> u32 {
    return (ups_ordinal(vec2(logit, 0u)).x - ups_ordinal(ups_params.infinity).x) & UPS_MASK.x;
}

// Whether the logit is above -inf, and so is not a NaN either.
fn ups_may_be_drawn(ordinal: u32) -> bool {
    return ordinal < ups_from_infinity(ups_params.infinity.x | UPS_SIGN.x);
}

// Reads a token's logit and returns its ordinal. -0 is read as +0, so that the zeros tie.
fn ups_token_ordinal(token: u32, i: u32) -> vec2u {
    let logit = ups_row_read(ups_params.logits_at, ups_row_start + token).x;
    return vec2(ups_from_infinity(select(logit, 0u, logit == UPS_SIGN.x)), 0u);
}

// Returns half the logit that has this ordinal. The difference of two halves cannot overflow.
fn ups_half_logit(ordinal: u32) -> f32 {
    let bits = ups_key_of(vec2(ordinal + ups_ordinal(ups_params.infinity).x, 0u)).x;
    return 0.5 * bitcast<f32>(select(bits, ups_widened(bits, UPS_LOGIT_FRACTION), UPS_BITS == 16u));
}

// Returns log2 of the ratio of a token's probability to the likeliest token's. The gap is clamped where the mass is
// zero anyway, so that the result stays finite at any temperature.
fn ups_log2_ratio(ordinal: u32) -> f32 {
    let temperature = bitcast<f32>(ups_draw.temperature);
    let gap = ups_half_logit(ordinal) - ups_half_logit(ups_draw.best);
    return max(gap, -16.0 * temperature) * (2.0 * UPS_LOG2_E / temperature);
}

// Returns the mass of a token with this ordinal.
fn ups_mass(ordinal: u32) -> u32 {
    let mass = u32(exp2(ups_log2_ratio(ordinal)) * f32(UPS_BEST_MASS) + 0.5);
    // If the best logit is +inf, whose ordinal is 0, then no finite logit has a chance.
    let has_chance = ups_may_be_drawn(ordinal) & (ups_draw.best > 0u);
    return select(select(0u, mass, has_chance), UPS_BEST_MASS, ordinal == ups_draw.best);
}

// Whether min-p keeps a token with this ordinal.
fn ups_is_likely(ordinal: u32) -> bool {
    // The boundary is lowered by a relative margin too, since a large logarithm has a large rounding error.
    let boundary = log2(max(bitcast<f32>(ups_draw.min_p), 1e-30));
    let least_ratio = boundary * (1.0 + 8.0 * UPS_F32_ERROR) - UPS_PROBABILITY_ERROR * UPS_LOG2_E;
    return (ordinal == ups_draw.best) | (ups_log2_ratio(ordinal) >= least_ratio);
}

// Clamps a float, given and returned as bits, to the range from 0 to 1. A NaN gives `neutral`.
fn ups_probability(bits: u32, neutral: f32) -> u32 {
    let within = bitcast<u32>(clamp(bitcast<i32>(bits), 0, bitcast<i32>(1.0f)));
    return select(within, bitcast<u32>(neutral), (bits & 0x7fffffffu) > UPS_INFINITE_FLOAT);
}

// Reads the settings of a row that has `live` logits, of which `best` is the least ordinal.
fn ups_read_draw(row: u32, live: u32, best: u32) -> UpsDraw {
    let at = ups_params.settings_at + ups_params.settings_stride * row;
    // Compared as bits, a negative temperature and a NaN both lie above infinity.
    let is_greedy = ups_settings[at] < UPS_LEAST_TEMPERATURE || ups_settings[at] > UPS_INFINITE_FLOAT;
    // The temperature is clamped to 2^120, so that its inverse is a normal float.
    let temperature = clamp(ups_settings[at], UPS_LEAST_TEMPERATURE, 247u << 23u);
    let top_k = select(ups_settings[at + 1u], 1u, is_greedy);
    let top_p = ups_probability(ups_settings[at + 2u], 1.0);
    let min_p = ups_probability(ups_settings[at + 3u], 0.0);
    return UpsDraw(live, temperature, top_k, top_p, min_p, select(UPS_NONE, best, ups_may_be_drawn(best)));
}

fn ups_has_top_p(draw: UpsDraw) -> bool {
    return bitcast<f32>(draw.top_p) < 1.0;
}

// The *nucleus* is the fewest likeliest tokens that have `top_p` of `total` between them, and at least one token.
// Returns the last distance that it must cover.
fn ups_nucleus_end(total: vec2u) -> vec2u {
    let share = ups_scale64(total, u32(bitcast<f32>(ups_draw.top_p) * 4294967296.0));
    return ups_sub64(share, vec2(u32(!ups_is_zero(share)), 0u));
}

// Returns how far the likeliest tokens may fall short of `top_p * total` through rounding alone. There are three
// sources. The rounding of `top_p` counts in full. The rounding of the probabilities cancels as `top_p` nears 1.
// And each mass is rounded to a whole number.
fn ups_nucleus_slack(total: vec2u) -> f32 {
    let top_p = bitcast<f32>(ups_draw.top_p);
    let mass = f32(total.y) * 4294967296.0 + f32(total.x);
    return top_p * (mass * (UPS_F32_ERROR + UPS_PROBABILITY_ERROR * (1.0 - top_p)) + 0.5 * f32(ups_draw.live));
}

// Returns the mass of the nucleus, given that its end lies `lacking` into a token of this `mass`.
fn ups_nucleus_mass(total: vec2u, mass: u32, lacking: u32) -> vec2u {
    // That token is left out if those before it fall short only by a rounding error. In a very long row the error can
    // exceed a whole token's mass, and then the nearer of the token's two boundaries wins.
    let before = ups_sub64(ups_nucleus_end(total), vec2(lacking, 0u));
    let is_enough = !ups_is_zero(before) && lacking < mass / 2u && f32(lacking) < ups_nucleus_slack(total);
    return ups_add64(before, vec2(select(mass, 0u, is_enough), 0u));
}

// Returns the distance of the row's draw, given the masses that top-k with top-p keeps and that min-p keeps.
fn ups_drawn_distance(row: u32, by_top_p: vec2u, by_min_p: vec2u) -> vec2u {
    return ups_scale64(ups_min64(by_top_p, by_min_p), ups_randoms[ups_params.randoms_at + row]);
}
