// Token sampling: one workgroup draws a token from one row of logits, with temperature, top-k, top-p and min-p, and
// without sorting the row.
//
// A token's *mass* is its unnormalized probability as an integer, which is UPS_BEST_MASS for the likeliest token.
// Sums of integers are the same in any order, so a draw is repeatable. Imagine the tokens laid end to end, the
// likeliest first, each as long as its mass. Every filter keeps a prefix of that sequence, so a filter comes down
// to one number: the total mass that it keeps. `radix_select.wgsl` finds what lies at a given distance along the
// sequence, which it calls a *cut*.
//
// 1. `ups_begin_draw` reads the row's settings and finds the largest logit. A greedy draw goes on at step 6.
// 2. For top-k, a select by count finds the k-th likeliest token.
// 3. `ups_kept_masses` adds up the mass that top-k keeps, and the mass that min-p keeps.
// 4. For top-p, `ups_nucleus_mass` selects by mass to find where the nucleus ends.
// 5. A select by mass finds the logit at the random fraction of the smallest of those totals.
// 6. `ups_token_with` finds the index of the right token among those that have that logit.
//
// A token's *ordinal* here is an unsigned integer that rises as its logit falls; see `ups_from_infinity`.
// UPS_LOGIT_FRACTION is the number of fraction bits in a logit, which tells f16 from bfloat16. The kernel takes the
// parameters of `SampleParams`.

#needs UPS_LOGIT_FRACTION
#import core/count
#import core/half
#import core/read as ups_row: words = ups_logits
#import top_k/radix_select
#import workgroup/load as ups_spread: Item = vec2u, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_token_ordinal
#import workgroup/broadcast as ups_shared_draw: WORDS = 6u

// A sum of masses needs 64 bits.
const UPS_SUM_WORDS = 2u;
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

@group(0) @binding(2) var<storage, read> ups_logits: array<u32>;
// For each row, the four words of a `Sampling`: temperature, top-k, top-p and min-p.
@group(0) @binding(3) var<storage, read> ups_settings: array<u32>;
// For each row, a uniformly random word, which is read as a fraction of 2^32.
@group(0) @binding(4) var<storage, read> ups_randoms: array<u32>;
// For each row, the index of the drawn token, or UPS_NONE.
@group(0) @binding(5) var<storage, read_write> ups_tokens: array<u32>;

// What every thread knows about its row, with the settings clamped to their valid ranges. Floats are kept as their
// bits, because a compiler may mishandle an f32 that is infinite or NaN.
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

var<workgroup> ups_best_ordinal: atomic<u32>;
var<private> ups_draw: UpsDraw;
// The index of the row's first logit.
var<private> ups_row_start: u32;
// Whether the radix select weighs tokens by their mass. Until this is set, it counts them.
var<private> ups_selects_by_mass: bool;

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

// Loads this thread's items of a striped tile of tokens, for the radix select.
fn ups_tile_ordinals(tile: UpsSpan) -> array<vec2u, UPS_ITEMS> {
    var ordinals: array<vec2u, UPS_ITEMS>;
    ups_spread_load(&ordinals, tile);
    ups_spread_pad(&ordinals, tile.len, UPS_LAST_ORDINAL);
    return ordinals;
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

fn ups_candidate_weight(ordinal: vec2u) -> u32 {
    return select(1u, ups_mass(ordinal.x), ups_selects_by_mass);
}

// Clamps a float, given and returned as bits, to the range from 0 to 1. A NaN gives `neutral`.
fn ups_probability(bits: u32, neutral: f32) -> u32 {
    let within = bitcast<u32>(clamp(bitcast<i32>(bits), 0, bitcast<i32>(1.0f)));
    return select(within, bitcast<u32>(neutral), (bits & 0x7fffffffu) > UPS_INFINITE_FLOAT);
}

// Step 1: reads the row's settings and finds its likeliest token. It also clears the select's histogram. The result
// is uniform. It contains barriers.
fn ups_begin_draw(row: u32) -> UpsDraw {
    ups_row_start = row * ups_params.row_length;
    let tokens = ups_part(UpsSpan(0u, ups_count()), ups_row_start, ups_params.row_length).len;
    if ups_is_leader {
        atomicStore(&ups_best_ordinal, UPS_LAST_ORDINAL.x);
    }
    ups_clear_digits();
    var best = UPS_LAST_ORDINAL.x;
    for (var done = 0u; done < tokens; done += UPS_TILE) {
        ups_hold_tile(ups_part(UpsSpan(0u, tokens), done, UPS_TILE));
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            best = min(best, ups_held_ordinals[i].x);
        }
    }
    atomicMin(&ups_best_ordinal, best);
    workgroupBarrier();
    if ups_is_leader {
        let at = ups_params.settings_at + 4u * row;
        // Compared as bits, a negative temperature and a NaN both lie above infinity.
        let is_greedy = ups_settings[at] < UPS_LEAST_TEMPERATURE || ups_settings[at] > UPS_INFINITE_FLOAT;
        // The temperature is clamped to 2^120, so that its inverse is a normal float.
        let temperature = min(ups_settings[at], 247u << 23u);
        let top_k = select(ups_settings[at + 1u], 1u, is_greedy);
        let top_p = ups_probability(ups_settings[at + 2u], 1.0);
        let min_p = ups_probability(ups_settings[at + 3u], 0.0);
        let found = atomicLoad(&ups_best_ordinal);
        let own = array(tokens, temperature, top_k, top_p, min_p, select(UPS_NONE, found, ups_may_be_drawn(found)));
        for (var word = 0u; word < 6u; word++) { // unroll
            ups_shared_draw_put(word, own[word]);
        }
    }
    let words = ups_shared_draw_get();
    return UpsDraw(words[0], words[1], words[2], words[3], words[4], words[5]);
}

// Step 3: returns the mass that top-k keeps, given its cut, and the mass that min-p keeps. It borrows the first two
// bins of the select's histogram to add them up, and leaves the histogram clear. It contains barriers.
fn ups_kept_masses(tokens: UpsSpan, top_k: UpsCut) -> array<vec2u, 2> {
    // The boundary of min-p is lowered by a relative margin too, since a large logarithm has a large rounding
    // error.
    let boundary = log2(max(bitcast<f32>(ups_draw.min_p), 1e-30));
    let least_ratio = boundary * (1.0 + 8.0 * UPS_F32_ERROR) - UPS_PROBABILITY_ERROR * UPS_LOG2_E;
    var by_top_k = vec2u();
    var by_min_p = vec2u();
    for (var done = 0u; done < tokens.len; done += UPS_TILE) {
        ups_hold_tile(ups_part(tokens, done, UPS_TILE));
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let ordinal = ups_held_ordinals[i].x;
            let mass = ups_mass(ordinal);
            let is_likely = (ordinal == ups_draw.best) | (ups_log2_ratio(ordinal) >= least_ratio);
            by_top_k = ups_add64(by_top_k, vec2(select(0u, mass, ordinal < top_k.ordinal.x), 0u));
            by_min_p = ups_add64(by_min_p, vec2(select(0u, mass, is_likely), 0u));
        }
    }
    ups_add_to_digit(0u, by_top_k);
    ups_add_to_digit(1u, by_min_p);
    workgroupBarrier();
    // The loop left out the tokens that tie with top-k's cut. Of those, top-k keeps `rest + 1`.
    let of_ties = ups_mul_words(top_k.rest.x + 1u, ups_mass(top_k.ordinal.x));
    let masses = array(ups_add64(ups_digit_get(0u), of_ties), ups_digit_get(UPS_SUM_WORDS));
    workgroupBarrier();
    ups_clear_digits();
    return masses;
}

// Returns the cut that lies at `distance` by mass. `first_digit` is the scanned histogram of the masses by the
// first digit, which is the same for every distance and so is computed once.
fn ups_cut_by_mass(tokens: UpsSpan, first_digit: UpsDigitScan, distance: vec2u) -> UpsCut {
    let partial = ups_narrow_cut(UpsCut(vec2u(), distance), UPS_BITS, first_digit);
    return ups_finish_cut(tokens, partial, ups_digit_start(UPS_BITS));
}

// Divides the rest of a cut by mass among the tokens that tie with the cut. Returns in x how many whole tokens
// precede the cut, and in z the mass left over. Only the threads that narrow a cut need the answer, so the others
// skip the long division.
fn ups_ties_before(cut: UpsCut) -> vec3u {
    if ups_thread >= UPS_DIGIT_SCAN_THREADS {
        return vec3u();
    }
    return ups_divide64(cut.rest, max(ups_mass(cut.ordinal.x), 1u), 0u);
}

// Returns how far the likeliest tokens may fall short of `top_p * total` through rounding alone. There are three
// sources. The rounding of `top_p` counts in full. The rounding of the probabilities cancels as `top_p` nears 1.
// And each mass is rounded to a whole number.
fn ups_nucleus_slack(total: vec2u) -> f32 {
    let top_p = bitcast<f32>(ups_draw.top_p);
    let mass = f32(total.y) * 4294967296.0 + f32(total.x);
    return top_p * (mass * (UPS_F32_ERROR + UPS_PROBABILITY_ERROR * (1.0 - top_p)) + 0.5 * f32(ups_draw.live));
}

// Step 4: returns the mass of the nucleus, which is the fewest likeliest tokens that have `top_p` of `total`
// between them. The nucleus has at least one token.
fn ups_nucleus_mass(tokens: UpsSpan, first_digit: UpsDigitScan, total: vec2u) -> vec2u {
    let share = ups_scale64(total, u32(bitcast<f32>(ups_draw.top_p) * 4294967296.0));
    let last = ups_sub64(share, vec2(u32(!ups_is_zero(share)), 0u));
    let cut = ups_cut_by_mass(tokens, first_digit, last);
    // The token at the cut is left out if those before it fall short only by a rounding error. In a very long row
    // that error can exceed a whole token's mass, and then the nearer of the token's two boundaries wins.
    let mass = ups_mass(cut.ordinal.x);
    let lacking = ups_ties_before(cut).z;
    let before = ups_sub64(last, vec2(lacking, 0u));
    let is_enough = !ups_is_zero(before) && lacking < mass / 2u && f32(lacking) < ups_nucleus_slack(total);
    return ups_add64(before, vec2(select(mass, 0u, is_enough), 0u));
}

// Steps 2 to 5: applies the filters, and returns the cut at the fraction `random / 2^32` of the mass that they
// keep.
fn ups_drawn_cut(draw: UpsDraw, random: u32) -> UpsCut {
    let tokens = UpsSpan(0u, draw.live);
    let has_top_k = draw.top_k > 0u && draw.top_k < tokens.len;
    var top_k = UpsCut(UPS_LAST_ORDINAL, vec2u());
    if has_top_k {
        top_k = ups_finish_cut(tokens, UpsCut(vec2u(), vec2(draw.top_k - 1u, 0u)), UPS_BITS);
    }
    ups_selects_by_mass = true;
    ups_sum_by_digit(tokens, vec2u(), UPS_BITS);
    let first_digit = ups_scan_digit_sums();
    var kept = array(first_digit.total, first_digit.total);
    if has_top_k || draw.min_p > 0u {
        kept = ups_kept_masses(tokens, top_k);
    }
    if bitcast<f32>(draw.top_p) < 1.0 {
        kept[0] = ups_nucleus_mass(tokens, first_digit, kept[0]);
    }
    return ups_cut_by_mass(tokens, first_digit, ups_scale64(ups_min64(kept[0], kept[1]), random));
}

// Step 6: returns the index of the token that has this ordinal after `ties` others that have it. That is one more
// radix select, over the indices of the tied tokens. An index has two digits, which limits the length of a row.
fn ups_token_with(ordinal: u32, ties: u32, live: u32) -> u32 {
    var tokens = UpsSpan(0u, live);
    var rest = vec2(ties, 0u);
    for (var digit = 0u; digit < 2u; digit++) {
        let shift = (1u - digit) * UPS_SELECT_BITS;
        for (var done = 0u; done < tokens.len; done += UPS_TILE) {
            let tile = ups_part(tokens, done, UPS_TILE);
            ups_hold_tile(tile);
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                if (ups_held_ordinals[i].x == ordinal) & (ups_striped(i) < tile.len) {
                    ups_add_to_digit((done + ups_striped(i)) >> shift, vec2(1u, 0u));
                }
            }
        }
        let cut = ups_narrow_cut(UpsCut(vec2u(), rest), UPS_SELECT_BITS, ups_scan_digit_sums());
        tokens = ups_part(tokens, cut.ordinal.x << shift, 1u << shift);
        rest = cut.rest;
    }
    return tokens.first;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_draw_token(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let row = ups_params.first_workgroup + group.x;
    let draw = ups_begin_draw(row);
    ups_draw = draw;
    var token = UPS_NONE;
    if draw.best != UPS_NONE {
        var cut = UpsCut(vec2(draw.best, 0u), vec2u());
        if draw.top_k != 1u {
            cut = ups_drawn_cut(draw, ups_randoms[ups_params.randoms_at + row]);
        }
        token = ups_token_with(cut.ordinal.x, ups_ties_before(cut).x, draw.live);
    }
    if ups_is_leader {
        ups_tokens[ups_params.tokens_at + row] = token;
    }
}
