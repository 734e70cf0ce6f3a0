// Radix select in one workgroup, with weights. `long_lines.wgsl`, `chunked_lines.wgsl` and the sampler use it.
//
// Imagine the candidates laid end to end in the order of their ordinals, each as long as its weight. The select
// finds the ordinal that lies at a given distance from the start, which it calls the *cut*. With weights of 1, the
// distance is a rank. It finds the cut one digit at a time, from the most significant:
//
// 1. `ups_sum_by_digit` passes over the candidates that start with the digits found so far, and builds a histogram
//    of their weights by the next digit.
// 2. `ups_scan_digit_sums` takes the prefix sums of the histogram.
// 3. `ups_narrow_cut` finds the bin that holds the distance. That bin is the next digit of the cut, and the weight
//    of the earlier bins is subtracted from the distance.
//
// `ups_finish_cut` repeats those steps down to the last digit. A digit is named by `digit_end`, the number of the
// bit just above it, so the first digit has a `digit_end` of UPS_BITS. The importer or the Rust code declares:
//
//   UPS_SELECT_BITS                the width of a digit, at least 8
//   UPS_SUM_WORDS                  the words in a sum of weights, 1 or 2
//   ups_tile_ordinals(tile)        this thread's ordinals in a tile, with the last ordinal as padding
//   ups_candidate_weight(ordinal)  the weight of a candidate

#needs UPS_SELECT_BITS, UPS_SUM_WORDS, ups_tile_ordinals, ups_candidate_weight
#import core/ordinal
#import core/counters as ups_digit: atomics = ups_digit_sums, WORDS = UPS_SUM_WORDS, KEEPS_MOST = false
#import core/tally as ups_digit: ITEMS = UPS_ITEMS, JOINS = true, join = ups_digit_join, deposit = ups_add_to_digit
#import workgroup/tile
#import workgroup/thread_scan as ups_long: Item = UpsLong, WORDS = 2u, identity = ups_zero_long,
    combine = ups_add_longs, THREADS = UPS_DIGIT_SCAN_THREADS
#import workgroup/broadcast as ups_narrowed_cut: WORDS = 4u

const UPS_DIGIT_VALUES = 1u << UPS_SELECT_BITS;

// The number of threads that scan the histogram. A workgroup has at least this many.
const UPS_DIGIT_SCAN_THREADS = 256u;
// The number of consecutive bins that each of those threads takes.
const UPS_OWN_VALUES = UPS_DIGIT_VALUES / UPS_DIGIT_SCAN_THREADS;
// A histogram of 64-bit sums skips a word after every 16 bins, or the threads that scan it would all read from two
// memory banks. With 32-bit sums the conflicts are half as bad, and are left.
const UPS_SKIPPED_WORDS = UPS_SUM_WORDS - 1u;
const UPS_HISTOGRAM_WORDS = UPS_DIGIT_VALUES * UPS_SUM_WORDS + UPS_DIGIT_VALUES / 16u * UPS_SKIPPED_WORDS;

// A 64-bit sum, low word first, in the form that the scan across threads takes.
alias UpsLong = array<u32, 2>;

// The state of a select.
struct UpsCut {
    // The digits found so far. The lower bits are zero.
    ordinal: vec2u,
    // The distance that is left, among the candidates that start with those digits. Once all digits are found, and
    // with weights of 1, it is the number of ties that precede the wanted candidate.
    rest: vec2u,
}

// One thread's view of the scanned histogram.
struct UpsDigitScan {
    // The sums in this thread's bins.
    own: array<vec2u, UPS_OWN_VALUES>,
    // The sum of all earlier bins.
    before: vec2u,
    // The sum of all bins.
    total: vec2u,
}

// The histogram: a sum of weights for each value of the digit. `ups_bin_at` gives its layout.
var<workgroup> ups_digit_sums: array<atomic<u32>, UPS_HISTOGRAM_WORDS>;
// The ordinals of the tile that was loaded last, and the number of its first candidate. Candidates that fit one
// tile are therefore read from memory once, however many passes there are.
var<private> ups_held_ordinals: array<vec2u, UPS_ITEMS>;
var<private> ups_held_tile: u32 = UPS_NONE;

fn ups_zero_long() -> UpsLong {
    return UpsLong(0u, 0u);
}

fn ups_add_longs(a: UpsLong, b: UpsLong) -> UpsLong {
    let sum = ups_digit_join(vec2(a[0], a[1]), vec2(b[0], b[1]));
    return UpsLong(sum.x, sum.y);
}

// Returns the lowest bit of the digit that ends at `digit_end`. The last digit may be narrower than the others.
fn ups_digit_start(digit_end: u32) -> u32 {
    return max(digit_end, UPS_SELECT_BITS) - UPS_SELECT_BITS;
}

// Returns the first word of a value's bin.
fn ups_bin_at(value: u32) -> u32 {
    return value * UPS_SUM_WORDS + value / 16u * UPS_SKIPPED_WORDS;
}

fn ups_add_to_digit(value: u32, weight: vec2u) {
    ups_digit_add(ups_bin_at(value), weight);
}

fn ups_digit_sum(value: u32) -> vec2u {
    return ups_digit_get(ups_bin_at(value));
}

fn ups_set_digit_sum(value: u32, sum: vec2u) {
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        atomicStore(&ups_digit_sums[ups_bin_at(value) + word], sum[word]);
    }
}

// Clears the histogram. It ends with a barrier.
fn ups_clear_digits() {
    for (var word = ups_thread; word < UPS_HISTOGRAM_WORDS; word += UPS_THREADS) {
        atomicStore(&ups_digit_sums[word], 0u);
    }
    workgroupBarrier();
}

// Loads a tile into `ups_held_ordinals`, unless it is there already.
fn ups_hold_tile(tile: UpsSpan) {
    if ups_held_tile != tile.first {
        ups_held_ordinals = ups_tile_ordinals(tile);
        ups_held_tile = tile.first;
    }
}

// Step 1: adds the weight of each candidate that starts with `prefix` to the bin of its next digit.
fn ups_sum_by_digit(candidates: UpsSpan, prefix: vec2u, digit_end: u32) {
    let start = ups_digit_start(digit_end);
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        ups_hold_tile(ups_part(candidates, done, UPS_TILE));
        var entries: array<ups_digit_Entry, UPS_ITEMS>;
        var has_any = false;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            // The XOR clears the bits that match the prefix. So for a candidate that starts with the prefix, the
            // shift leaves just the digit, and for any other it leaves a number too large to be a digit.
            let unmatched = (ups_held_ordinals[i] ^ prefix) & UPS_MASK;
            let value = select(vec2(unmatched.x >> (start % 32u), 0u), ups_shr64(unmatched, start), UPS_WORDS == 2u);
            entries[i].bin = value.x;
            entries[i].counts = (value.y == 0u) & (value.x < (1u << (digit_end - start)));
            has_any |= entries[i].counts;
        }
        // After the first digit few candidates match, so most threads skip the weights and the atomics.
        if has_any {
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                entries[i].amount = vec2(ups_candidate_weight(ups_held_ordinals[i]), 0u);
            }
            ups_digit_tally(entries);
        }
    }
}

// Step 2: scans the histogram, and clears it for the next digit. It starts and ends with a barrier.
fn ups_scan_digit_sums() -> UpsDigitScan {
    workgroupBarrier();
    var sums: UpsDigitScan;
    var own = vec2u();
    if ups_thread < UPS_DIGIT_SCAN_THREADS {
        for (var i = 0u; i < UPS_OWN_VALUES; i++) { // unroll
            sums.own[i] = ups_digit_sum(ups_thread * UPS_OWN_VALUES + i);
            own = ups_digit_join(own, sums.own[i]);
        }
    }
    let scanned = ups_long_scan(UpsLong(own.x, own.y));
    sums.before = vec2(scanned.before[0], scanned.before[1]);
    sums.total = vec2(scanned.total[0], scanned.total[1]);
    ups_clear_digits();
    return sums;
}

// Step 3: returns the cut with its next digit, in every thread. A distance past the end finds the last candidate
// that has any weight. Only the first UPS_DIGIT_SCAN_THREADS threads need a valid `cut`. It ends with a barrier.
fn ups_narrow_cut(cut: UpsCut, digit_end: u32, sums: UpsDigitScan) -> UpsCut {
    if ups_thread < UPS_DIGIT_SCAN_THREADS {
        // The distance from the start of this thread's bins. Past the bin that holds the distance, the subtraction
        // wraps around to a huge number, so exactly one bin in the workgroup passes the test below.
        var rest = ups_sub64(ups_min64(cut.rest, ups_sub64(sums.total, vec2(1u, 0u))), sums.before);
        for (var i = 0u; i < UPS_OWN_VALUES; i++) { // unroll
            if ups_less64(rest, sums.own[i]) {
                let digit = ups_shl64(vec2(ups_thread * UPS_OWN_VALUES + i, 0u), ups_digit_start(digit_end));
                let narrowed = vec4(cut.ordinal | digit, rest);
                for (var word = 0u; word < 4u; word++) { // unroll
                    ups_narrowed_cut_put(word, narrowed[word]);
                }
            }
            rest = ups_sub64(rest, sums.own[i]);
        }
    }
    let words = ups_narrowed_cut_get();
    return UpsCut(vec2(words[0], words[1]) & UPS_MASK, vec2(words[2], words[3]));
}

// Finds the remaining digits of a cut, starting with the digit that ends at bit `first`. The histogram must be
// clear beforehand, and is left clear.
fn ups_finish_cut(candidates: UpsSpan, partial: UpsCut, first: u32) -> UpsCut {
    var cut = partial;
    for (var digit_end = first; digit_end > 0u; digit_end = ups_digit_start(digit_end)) {
        ups_sum_by_digit(candidates, cut.ordinal, digit_end);
        cut = ups_narrow_cut(cut, digit_end, ups_scan_digit_sums());
    }
    return cut;
}
