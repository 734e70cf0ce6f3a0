// Radix select in one workgroup. Imagine the candidates sorted by ordinal, each as long as its weight:
// this finds the ordinal that lies at a given distance, one digit in each pass over them.

#needs UPS_SELECT_BITS, UPS_SUM_WORDS, ups_candidate_ordinal, ups_candidate_weight
#import core/ordinal
#import core/counters as ups_digit: atomics = ups_digit_sums, WORDS = UPS_SUM_WORDS, KEEPS_MOST = false
#import core/tally as ups_digit: ITEMS = UPS_ITEMS, JOINS = true, join = ups_digit_join, deposit = ups_add_to_digit
#import top_k/sums
#import workgroup/tile
#import workgroup/load as ups_spread: Item = vec2u, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_candidate_ordinal

const UPS_DIGIT_VALUES = 1u << UPS_SELECT_BITS;
const UPS_OWN_VALUES = UPS_DIGIT_VALUES / UPS_THREADS;

// The digits found so far, and the distance that is left among the candidates that start with those.
struct UpsCut {
    ordinal: vec2u,
    rest: vec2u,
}

var<workgroup> ups_digit_sums: array<atomic<u32>, UPS_DIGIT_VALUES * UPS_SUM_WORDS>;
var<workgroup> ups_narrowed_cut: vec4u;

// A digit is named by the bit above it.
fn ups_digit_start(above: u32) -> u32 {
    return max(above, UPS_SELECT_BITS) - UPS_SELECT_BITS;
}

fn ups_add_to_digit(value: u32, weight: vec2u) {
    ups_digit_add(value * UPS_SUM_WORDS, weight);
}

// It ends with a barrier.
fn ups_clear_digits() {
    for (var i = 0u; i < UPS_OWN_VALUES; i++) { // unroll
        ups_digit_clear(ups_striped(i) * UPS_SUM_WORDS);
    }
    workgroupBarrier();
}

// Sums the weights of the candidates that start with `prefix`, by their next digit. It ends with a barrier.
fn ups_weigh_digits(candidates: UpsSpan, prefix: vec2u, above: u32) {
    let start = ups_digit_start(above);
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        let tile = ups_part(candidates, done, UPS_TILE);
        var ordinals: array<vec2u, UPS_ITEMS>;
        ups_spread_load(&ordinals, tile);
        var values: array<u32, UPS_ITEMS>;
        var weights: array<vec2u, UPS_ITEMS>;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let news = (ordinals[i] ^ prefix) & UPS_MASK;
            let value = select(vec2(news.x >> (start % 32u), 0u), ups_shr64(news, start), UPS_WORDS == 2u);
            let counts = (value.y == 0u) & (value.x < (1u << (above - start))) & (ups_striped(i) < tile.len);
            values[i] = select(UPS_NONE, value.x, counts);
            if counts {
                weights[i] = vec2(ups_candidate_weight(ordinals[i]), 0u);
            }
        }
        ups_digit_tally(values, weights);
    }
    workgroupBarrier();
}

// Adds the next digit to the cut, and clears the sums. It holds barriers, and ends with one.
fn ups_narrow_cut(cut: UpsCut, above: u32) -> UpsCut {
    var sums: array<vec2u, UPS_OWN_VALUES>;
    var own = vec2u();
    for (var i = 0u; i < UPS_OWN_VALUES; i++) { // unroll
        let at = (ups_thread * UPS_OWN_VALUES + i) * UPS_SUM_WORDS;
        sums[i] = ups_digit_get(at);
        ups_digit_clear(at);
        own = ups_add64(own, sums[i]);
    }
    let scanned = ups_scan_sums(own);
    let distance = ups_min64(cut.rest, ups_sub64(scanned.total, vec2(1u, 0u)));
    // It wraps in the threads that come after the one that has it.
    var rest = ups_sub64(distance, scanned.before);
    for (var i = 0u; i < UPS_OWN_VALUES; i++) { // unroll
        if ups_less64(rest, sums[i]) {
            let digit = ups_shl64(vec2(ups_thread * UPS_OWN_VALUES + i, 0u), ups_digit_start(above));
            ups_narrowed_cut = vec4(cut.ordinal | digit, rest);
        }
        rest = ups_sub64(rest, sums[i]);
    }
    let narrowed = workgroupUniformLoad(&ups_narrowed_cut);
    return UpsCut(narrowed.xy & UPS_MASK, narrowed.zw);
}

// The sums are clear before and after. A distance past the end finds the last candidate with a weight.
fn ups_find_cut(candidates: UpsSpan, distance: vec2u) -> UpsCut {
    var cut = UpsCut(vec2u(), distance);
    for (var above = UPS_BITS; above > 0u; above = ups_digit_start(above)) {
        ups_weigh_digits(candidates, cut.ordinal, above);
        cut = ups_narrow_cut(cut, above);
    }
    return cut;
}
