// A workgroup draws a token from a row of logits. A token's mass is its probability as an integer, which
// is UPS_BEST_MASS for the likeliest, so that sums are the same in any order. With the likeliest tokens
// first, each filter keeps those up to some total mass. The token is the one that lies at the random
// fraction of the least such total.

#needs UPS_LOGIT_FRACTION
#import core/count
#import core/half
#import core/read as ups_row: words = ups_logits
#import top_k/collect

const UPS_SUM_WORDS = 2u;
const UPS_BEST_MASS = 1u << 31u;
const UPS_INFINITE_FLOAT = 0x7f800000u;
// Below this temperature, 2^-100, only the likeliest token is left.
const UPS_LEAST_HEAT = 27u << 23u;
const UPS_LOG2_E = 1.442695041;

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
    best: u32,
}

var<workgroup> ups_shared_draw: UpsDraw;
var<workgroup> ups_best_ordinal: atomic<u32>;
// One more than the token.
var<workgroup> ups_drawn: atomic<u32>;
var<private> ups_draw: UpsDraw;
var<private> ups_row_start: u32;
var<private> ups_weighs_mass: bool;
// Which of the tokens that tie with the last cut is drawn.
var<private> ups_drawn_tie: u32;

// NaN and -inf order last.
fn ups_candidate_ordinal(token: u32, i: u32) -> vec2u {
    let logit = ups_row_read(ups_params.logits_at, ups_row_start + token);
    let may_be_drawn = (logit.x & UPS_BELOW_SIGN.x) + u32(ups_is_negative(logit)) <= ups_params.infinity.x;
    return ups_ordinal(logit) | select(UPS_LAST_ORDINAL, vec2u(), may_be_drawn);
}

// Halved, so that no difference overflows.
fn ups_half_logit(ordinal: u32) -> f32 {
    let bits = ups_key_of(vec2(ordinal, 0u)).x;
    return 0.5 * bitcast<f32>(select(bits, ups_widened(bits, UPS_LOGIT_FRACTION), UPS_BITS == 16u));
}

// The logarithm of a token's probability over that of the likeliest, which is finite.
fn ups_log2_ratio(ordinal: u32) -> f32 {
    let temperature = bitcast<f32>(ups_draw.temperature);
    let gap = ups_half_logit(ordinal) - ups_half_logit(ups_draw.best);
    return max(gap, -16.0 * temperature) * (2.0 * UPS_LOG2_E / temperature);
}

fn ups_mass(ordinal: u32) -> u32 {
    let is_beside_infinity = ups_key_of(vec2(ups_draw.best, 0u)).x == ups_params.infinity.x;
    let mass = u32(exp2(ups_log2_ratio(ordinal)) * f32(UPS_BEST_MASS) + 0.5);
    return select(select(mass, 0u, is_beside_infinity | (ordinal == UPS_LAST_ORDINAL.x)), UPS_BEST_MASS, ordinal == ups_draw.best);
}

fn ups_candidate_weight(ordinal: vec2u) -> u32 {
    return select(1u, ups_mass(ordinal.x), ups_weighs_mass);
}

// The latest so far, in case rounding has left fewer ties than the masses said.
fn ups_reach(token: u32, ordinal: vec2u, before: vec2u, is_tie: bool) {
    if is_tie && before.y <= ups_drawn_tie {
        atomicMax(&ups_drawn, token + 1u);
    }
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
        atomicStore(&ups_drawn, 0u);
    }
    ups_clear_digits();
    var best = UPS_LAST_ORDINAL.x;
    for (var done = 0u; done < tokens; done += UPS_TILE) {
        var ordinals: array<vec2u, UPS_ITEMS>;
        ups_spread_load(&ordinals, ups_part(UpsSpan(0u, tokens), done, UPS_TILE));
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            best = min(best, ordinals[i].x);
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
        ups_shared_draw = UpsDraw(tokens, temperature, top_k, top_p, min_p, atomicLoad(&ups_best_ordinal));
    }
    return workgroupUniformLoad(&ups_shared_draw);
}

// The masses that top-k, whose cut is given, and min-p keep.
fn ups_kept_masses(tokens: UpsSpan, top_k: UpsCut) -> array<vec2u, 2> {
    let least_ratio = log2(max(bitcast<f32>(ups_draw.min_p), 1e-30));
    var by_top_k = vec2u();
    var by_min_p = vec2u();
    for (var done = 0u; done < tokens.len; done += UPS_TILE) {
        let tile = ups_part(tokens, done, UPS_TILE);
        var ordinals: array<vec2u, UPS_ITEMS>;
        ups_spread_load(&ordinals, tile);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let ordinal = ordinals[i].x;
            let mass = select(0u, ups_mass(ordinal), ups_striped(i) < tile.len);
            let is_likely = (ordinal == ups_draw.best) | (ups_log2_ratio(ordinal) >= least_ratio);
            by_top_k = ups_add64(by_top_k, vec2(select(0u, mass, ordinal < top_k.ordinal.x), 0u));
            by_min_p = ups_add64(by_min_p, vec2(select(0u, mass, is_likely), 0u));
        }
    }
    by_top_k = ups_scan_sums(by_top_k).total;
    workgroupBarrier();
    by_min_p = ups_scan_sums(by_min_p).total;
    let of_ties = ups_mul_words(top_k.rest.x + 1u, ups_mass(top_k.ordinal.x));
    return array(ups_add64(by_top_k, of_ties), by_min_p);
}

// How many whole tokens that tie with a cut by mass lie before it, and in z the mass that is left.
fn ups_ties_before(cut: UpsCut) -> vec3u {
    return ups_divide64(cut.rest, max(ups_mass(cut.ordinal.x), 1u), 0u);
}

// That of the fewest tokens that have `top_p` of `total`, and of at least one.
fn ups_nucleus_mass(tokens: UpsSpan, total: vec2u) -> vec2u {
    let share = ups_scale64(total, u32(bitcast<f32>(ups_draw.top_p) * 4294967296.0));
    let last = ups_sub64(share, vec2(u32(!ups_is_zero(share)), 0u));
    let cut = ups_find_cut(tokens, last);
    return ups_add64(last, vec2(ups_mass(cut.ordinal.x) - ups_ties_before(cut).z, 0u));
}

fn ups_drawn_cut(draw: UpsDraw, random: u32) -> UpsCut {
    let tokens = UpsSpan(0u, draw.live);
    var top_k = UpsCut(UPS_LAST_ORDINAL, vec2u());
    if draw.top_k > 0u && draw.top_k < tokens.len {
        top_k = ups_find_cut(tokens, vec2(draw.top_k - 1u, 0u));
    }
    ups_weighs_mass = true;
    var kept = ups_kept_masses(tokens, top_k);
    if bitcast<f32>(draw.top_p) < 1.0 {
        kept[0] = ups_nucleus_mass(tokens, kept[0]);
    }
    return ups_find_cut(tokens, ups_scale64(ups_min64(kept[0], kept[1]), random));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_draw_token(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let row = ups_params.first_workgroup + group.x;
    let draw = ups_open_draw(row);
    ups_draw = draw;
    if draw.best != UPS_LAST_ORDINAL.x {
        var ordinal = vec2(draw.best, 0u);
        if draw.top_k != 1u {
            let cut = ups_drawn_cut(draw, ups_randoms[ups_params.randoms_at + row]);
            ordinal = cut.ordinal;
            ups_drawn_tie = ups_ties_before(cut).x;
        }
        _ = ups_collect(UpsSpan(0u, draw.live), ordinal, vec2u());
    }
    if ups_is_leader {
        ups_tokens[ups_params.tokens_at + row] = atomicLoad(&ups_drawn) - 1u;
    }
}
