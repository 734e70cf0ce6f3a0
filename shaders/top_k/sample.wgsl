// A workgroup draws a token from a row of logits. A token's mass is its probability as an integer, which
// is UPS_BEST_MASS for the likeliest, so that sums are the same in any order. With the likeliest tokens
// first, each filter keeps those up to some total mass. The token is the one that lies at the random
// fraction of the least such total.

#needs UPS_LOGIT_FRACTION
#import core/count
#import core/half
#import core/read as ups_row: words = ups_logits
#import top_k/select
#import workgroup/load as ups_spread: Item = vec2u, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_token_ordinal
#import workgroup/broadcast/* as ups_shared_draw: WORDS = 6u

const UPS_SUM_WORDS = 2u;
const UPS_BEST_MASS = 1u << 31u;
const UPS_INFINITE_FLOAT = 0x7f800000u;
// Below this temperature, 2^-100, only the likeliest token is left.
const UPS_LEAST_HEAT = 27u << 23u;
const UPS_LOG2_E = 1.442695041;
// The relative error of an f32, twice over.
const UPS_F32_ERROR = 0x1p-23;
// The relative error of a probability that the caller's `log` and our `exp2` have both rounded. A token
// that misses the boundary of top-p or min-p by less than this lies on it.
const UPS_PROBABILITY_ERROR = 0x1p-18;

@group(0) @binding(2) var<storage, read> ups_logits: array<u32>;
@group(0) @binding(3) var<storage, read> ups_settings: array<u32>;
@group(0) @binding(4) var<storage, read> ups_randoms: array<u32>;
@group(0) @binding(5) var<storage, read_write> ups_tokens: array<u32>;

// Floats are held as their bits until they are known to be finite.
struct UpsDraw {
    live: u32,
    temperature: u32,
    top_k: u32,
    top_p: u32,
    min_p: u32,
    // The likeliest token's ordinal, or UPS_NONE.
    best: u32,
}

var<workgroup> ups_best_ordinal: atomic<u32>;
var<private> ups_draw: UpsDraw;
var<private> ups_row_start: u32;
var<private> ups_weighs_mass: bool;

// Ordinals count from that of +inf, so that each NaN wraps around to behind -inf.
fn ups_from_infinity(logit: u32) -> u32 {
    return (ups_ordinal(vec2(logit, 0u)).x - ups_ordinal(ups_params.infinity).x) & UPS_MASK.x;
}

fn ups_may_be_drawn(ordinal: u32) -> bool {
    return ordinal < ups_from_infinity(ups_params.infinity.x | UPS_SIGN.x);
}

fn ups_token_ordinal(token: u32, i: u32) -> vec2u {
    let logit = ups_row_read(ups_params.logits_at, ups_row_start + token).x;
    return vec2(ups_from_infinity(select(logit, 0u, logit == UPS_SIGN.x)), 0u);
}

fn ups_tile_ordinals(tile: UpsSpan) -> array<vec2u, UPS_ITEMS> {
    var ordinals: array<vec2u, UPS_ITEMS>;
    ups_spread_load(&ordinals, tile);
    ups_spread_pad(&ordinals, tile.len, UPS_LAST_ORDINAL);
    return ordinals;
}

// Halved, so that no difference overflows.
fn ups_half_logit(ordinal: u32) -> f32 {
    let bits = ups_key_of(vec2(ordinal + ups_ordinal(ups_params.infinity).x, 0u)).x;
    return 0.5 * bitcast<f32>(select(bits, ups_widened(bits, UPS_LOGIT_FRACTION), UPS_BITS == 16u));
}

// The logarithm of a token's probability over that of the likeliest, which is finite.
fn ups_log2_ratio(ordinal: u32) -> f32 {
    let temperature = bitcast<f32>(ups_draw.temperature);
    let gap = ups_half_logit(ordinal) - ups_half_logit(ups_draw.best);
    return max(gap, -16.0 * temperature) * (2.0 * UPS_LOG2_E / temperature);
}

fn ups_mass(ordinal: u32) -> u32 {
    let mass = u32(exp2(ups_log2_ratio(ordinal)) * f32(UPS_BEST_MASS) + 0.5);
    // Beside +inf, no other logit has a chance.
    let has_chance = ups_may_be_drawn(ordinal) & (ups_draw.best > 0u);
    return select(select(0u, mass, has_chance), UPS_BEST_MASS, ordinal == ups_draw.best);
}

fn ups_candidate_weight(ordinal: vec2u) -> u32 {
    return select(1u, ups_mass(ordinal.x), ups_weighs_mass);
}

// A float from 0 to 1. NaN gives `neutral`.
fn ups_probability(bits: u32, neutral: f32) -> u32 {
    let within = bitcast<u32>(clamp(bitcast<i32>(bits), 0, bitcast<i32>(1.0f)));
    return select(within, bitcast<u32>(neutral), (bits & 0x7fffffffu) > UPS_INFINITE_FLOAT);
}

// Reads the row's settings and finds its likeliest token. The result is uniform.
fn ups_open_draw(row: u32) -> UpsDraw {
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
        let is_greedy = ups_settings[at] < UPS_LEAST_HEAT || ups_settings[at] > UPS_INFINITE_FLOAT;
        // Up to 2^120, so that its inverse is a normal float.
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

// The masses that top-k, whose cut is given, and min-p keep. They pass through the first two sums.
fn ups_kept_masses(tokens: UpsSpan, top_k: UpsCut) -> array<vec2u, 2> {
    // The logarithms lose a few more bits the larger they are.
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
    let of_ties = ups_mul_words(top_k.rest.x + 1u, ups_mass(top_k.ordinal.x));
    let masses = array(ups_add64(ups_digit_get(0u), of_ties), ups_digit_get(UPS_SUM_WORDS));
    workgroupBarrier();
    ups_clear_digits();
    return masses;
}

// The cut at a distance by mass, given the masses by the first digit.
fn ups_cut_by_mass(tokens: UpsSpan, first_digit: UpsWeighed, distance: vec2u) -> UpsCut {
    let begun = ups_narrow_cut(UpsCut(vec2u(), distance), UPS_BITS, first_digit);
    return ups_finish_cut(tokens, begun, ups_digit_start(UPS_BITS));
}

// How many whole tokens that tie with a cut by mass lie before it, and in z the mass that is left.
fn ups_ties_before(cut: UpsCut) -> vec3u {
    if ups_thread >= UPS_NARROWERS {
        return vec3u();
    }
    return ups_divide64(cut.rest, max(ups_mass(cut.ordinal.x), 1u), 0u);
}

// How much mass the likeliest tokens may lack for `top_p` of `total` through rounding alone. The rounding of
// `top_p` counts in full. That of the probabilities cancels as `top_p` nears 1, and each mass is also
// rounded to a whole number.
fn ups_nucleus_slack(total: vec2u) -> f32 {
    let top_p = bitcast<f32>(ups_draw.top_p);
    let mass = f32(total.y) * 4294967296.0 + f32(total.x);
    return top_p * (mass * (UPS_F32_ERROR + UPS_PROBABILITY_ERROR * (1.0 - top_p)) + 0.5 * f32(ups_draw.live));
}

// The mass of the fewest tokens that have `top_p` of `total`, and of at least one.
fn ups_nucleus_mass(tokens: UpsSpan, first_digit: UpsWeighed, total: vec2u) -> vec2u {
    let share = ups_scale64(total, u32(bitcast<f32>(ups_draw.top_p) * 4294967296.0));
    let last = ups_sub64(share, vec2(u32(!ups_is_zero(share)), 0u));
    let cut = ups_cut_by_mass(tokens, first_digit, last);
    // The token at the cut is left out if those before it lack only a rounding error. Among very many
    // tokens that error can exceed a whole one, and then the nearer boundary wins.
    let mass = ups_mass(cut.ordinal.x);
    let lacking = ups_ties_before(cut).z;
    let before = ups_sub64(last, vec2(lacking, 0u));
    let is_enough = !ups_is_zero(before) && lacking < mass / 2u && f32(lacking) < ups_nucleus_slack(total);
    return ups_add64(before, vec2(select(mass, 0u, is_enough), 0u));
}

fn ups_drawn_cut(draw: UpsDraw, random: u32) -> UpsCut {
    let tokens = UpsSpan(0u, draw.live);
    let has_top_k = draw.top_k > 0u && draw.top_k < tokens.len;
    var top_k = UpsCut(UPS_LAST_ORDINAL, vec2u());
    if has_top_k {
        top_k = ups_finish_cut(tokens, UpsCut(vec2u(), vec2(draw.top_k - 1u, 0u)), UPS_BITS);
    }
    ups_weighs_mass = true;
    ups_weigh_digits(tokens, vec2u(), UPS_BITS);
    let first_digit = ups_take_sums();
    var kept = array(first_digit.total, first_digit.total);
    if has_top_k || draw.min_p > 0u {
        kept = ups_kept_masses(tokens, top_k);
    }
    if bitcast<f32>(draw.top_p) < 1.0 {
        kept[0] = ups_nucleus_mass(tokens, first_digit, kept[0]);
    }
    return ups_cut_by_mass(tokens, first_digit, ups_scale64(ups_min64(kept[0], kept[1]), random));
}

// The token that has this ordinal after `ties` others. It selects by the two digits of their indices.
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
        let cut = ups_narrow_cut(UpsCut(vec2u(), rest), UPS_SELECT_BITS, ups_take_sums());
        tokens = ups_part(tokens, cut.ordinal.x << shift, 1u << shift);
        rest = cut.rest;
    }
    return tokens.first;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_draw_token(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let row = ups_params.first_workgroup + group.x;
    let draw = ups_open_draw(row);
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
