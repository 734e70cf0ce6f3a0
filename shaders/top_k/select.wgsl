// Radix select in one workgroup. Imagine the candidates sorted by ordinal, each as long as its weight:
// this finds the ordinal that lies at a given distance, one digit in each pass over them.
// `ups_tile_ordinals(tile)` gives a thread its part of a tile, in which what is no candidate orders last.

#needs UPS_SELECT_BITS, UPS_SUM_WORDS, ups_tile_ordinals, ups_candidate_weight
#import core/ordinal
#import core/counters as ups_digit: atomics = ups_digit_sums, WORDS = UPS_SUM_WORDS, KEEPS_MOST = false
#import core/tally as ups_digit: ITEMS = UPS_ITEMS, JOINS = true, join = ups_digit_join, deposit = ups_add_to_digit
#import workgroup/tile
#import workgroup/thread_scan/* as ups_long: Item = UpsLong, WORDS = 2u, identity = ups_no_long, combine = ups_add_longs,
    THREADS = UPS_NARROWERS
#import workgroup/broadcast/* as ups_narrowed_cut: WORDS = 4u

const UPS_DIGIT_VALUES = 1u << UPS_SELECT_BITS;
// The threads that scan a digit's sums, and how many each of them takes.
const UPS_NARROWERS = 256u;
const UPS_OWN_VALUES = UPS_DIGIT_VALUES / UPS_NARROWERS;

alias UpsLong = array<u32, 2>;

// The digits found so far, and the distance that is left among the candidates that start with those.
struct UpsCut {
    ordinal: vec2u,
    rest: vec2u,
}

// A thread's part of a digit's sums, all that precede that, and all of them.
struct UpsWeighed {
    own: array<vec2u, UPS_OWN_VALUES>,
    before: vec2u,
    total: vec2u,
}

var<workgroup> ups_digit_sums: array<atomic<u32>, UPS_DIGIT_VALUES * UPS_SUM_WORDS>;
// The tile that was loaded last. If it is the only one, every pass finds it here.
var<private> ups_held_ordinals: array<vec2u, UPS_ITEMS>;
var<private> ups_held_tile: u32 = UPS_NONE;

fn ups_no_long() -> UpsLong {
    return UpsLong(0u, 0u);
}

fn ups_add_longs(a: UpsLong, b: UpsLong) -> UpsLong {
    let sum = ups_digit_join(vec2(a[0], a[1]), vec2(b[0], b[1]));
    return UpsLong(sum.x, sum.y);
}

// A digit is named by the bit above it.
fn ups_digit_start(above: u32) -> u32 {
    return max(above, UPS_SELECT_BITS) - UPS_SELECT_BITS;
}

fn ups_add_to_digit(value: u32, weight: vec2u) {
    ups_digit_add(value * UPS_SUM_WORDS, weight);
}

// It ends with a barrier.
fn ups_clear_digits() {
    for (var word = ups_thread; word < UPS_DIGIT_VALUES * UPS_SUM_WORDS; word += UPS_THREADS) {
        atomicStore(&ups_digit_sums[word], 0u);
    }
    workgroupBarrier();
}

fn ups_hold_tile(tile: UpsSpan) {
    if ups_held_tile != tile.first {
        ups_held_ordinals = ups_tile_ordinals(tile);
        ups_held_tile = tile.first;
    }
}

// Sums the weights of the candidates that start with `prefix`, by their next digit.
fn ups_weigh_digits(candidates: UpsSpan, prefix: vec2u, above: u32) {
    let start = ups_digit_start(above);
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        ups_hold_tile(ups_part(candidates, done, UPS_TILE));
        var entries: array<ups_digit_Entry, UPS_ITEMS>;
        var has_any = false;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let news = (ups_held_ordinals[i] ^ prefix) & UPS_MASK;
            let value = select(vec2(news.x >> (start % 32u), 0u), ups_shr64(news, start), UPS_WORDS == 2u);
            entries[i].bin = value.x;
            entries[i].counts = (value.y == 0u) & (value.x < (1u << (above - start)));
            has_any |= entries[i].counts;
        }
        if has_any {
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                entries[i].amount = vec2(ups_candidate_weight(ups_held_ordinals[i]), 0u);
            }
            ups_digit_tally(entries);
        }
    }
}

// Scans the sums, and clears them. It starts and ends with a barrier.
fn ups_take_sums() -> UpsWeighed {
    workgroupBarrier();
    var weighed: UpsWeighed;
    var own = vec2u();
    if ups_thread < UPS_NARROWERS {
        for (var i = 0u; i < UPS_OWN_VALUES; i++) { // unroll
            weighed.own[i] = ups_digit_get((ups_thread * UPS_OWN_VALUES + i) * UPS_SUM_WORDS);
            own = ups_digit_join(own, weighed.own[i]);
        }
    }
    let scanned = ups_long_scan(UpsLong(own.x, own.y));
    weighed.before = vec2(scanned.before[0], scanned.before[1]);
    weighed.total = vec2(scanned.total[0], scanned.total[1]);
    ups_clear_digits();
    return weighed;
}

// Adds the next digit to the cut. A distance past the end finds the last candidate that has a weight. Only
// the first UPS_NARROWERS threads need to know the distance. It ends with a barrier.
fn ups_narrow_cut(cut: UpsCut, above: u32, weighed: UpsWeighed) -> UpsCut {
    if ups_thread < UPS_NARROWERS {
        // It wraps in the threads that come after the one that has it.
        var rest = ups_sub64(ups_min64(cut.rest, ups_sub64(weighed.total, vec2(1u, 0u))), weighed.before);
        for (var i = 0u; i < UPS_OWN_VALUES; i++) { // unroll
            if ups_less64(rest, weighed.own[i]) {
                let digit = ups_shl64(vec2(ups_thread * UPS_OWN_VALUES + i, 0u), ups_digit_start(above));
                let narrowed = vec4(cut.ordinal | digit, rest);
                for (var word = 0u; word < 4u; word++) { // unroll
                    ups_narrowed_cut_put(word, narrowed[word]);
                }
            }
            rest = ups_sub64(rest, weighed.own[i]);
        }
    }
    let words = ups_narrowed_cut_get();
    return UpsCut(vec2(words[0], words[1]) & UPS_MASK, vec2(words[2], words[3]));
}

// Adds the digits from `first` down. The sums are clear before and after.
fn ups_finish_cut(candidates: UpsSpan, begun: UpsCut, first: u32) -> UpsCut {
    var cut = begun;
    for (var above = first; above > 0u; above = ups_digit_start(above)) {
        ups_weigh_digits(candidates, cut.ordinal, above);
        cut = ups_narrow_cut(cut, above, ups_take_sums());
    }
    return cut;
}
