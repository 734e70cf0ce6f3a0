// Judges from a sample whether a map to buckets spreads the keys well enough for `finish.wgsl`. Two
// sampled keys share a bucket about as often as any two keys do, so the pairs that meet in a hash
// table tell how many keys a key shares its bucket with.

#import radix_sort/choice
#import workgroup/tile
#import workgroup/histogram as ups_meetings: BINS = UPS_MEETING_COUNTERS
#import workgroup/broadcast/* as ups_verdict: WORDS = 1u

const UPS_TABLE_WORDS = UPS_TILE / 2u;
const UPS_MEETING_COUNTERS = UPS_TILE / 4u;
// Of all pairs, 4 in 7 would meet: a third key takes the word in between for the others.
const UPS_PAIRS_TRIED = f32(UPS_TILE * UPS_TILE) * 2.0 / 7.0;

// With buckets this much longer than the slack, one window in fifty outgrows its tile.
const UPS_MOST_SLACKS = 1.25;
// With more keys in a bin, comparing them takes longer than two more passes.
const UPS_MOST_IN_BIN = 12.0;
// What evenly spread keys hardly ever exceed.
const UPS_CLOSE_PAIRS_BY_CHANCE = 2.0;
const UPS_MEETINGS_BY_CHANCE = 3.0;

var<workgroup> ups_last_heights: array<atomic<u32>, UPS_TABLE_WORDS>;
var<workgroup> ups_pairs: atomic<u32>;
var<workgroup> ups_close_pairs: atomic<u32>;
var<workgroup> ups_most_meetings: atomic<u32>;

fn ups_scramble(word: u32) -> u32 {
    var mixed = (word + 1u) * 0x9e3779b1u;
    mixed = (mixed ^ (mixed >> 15u)) * 0x85ebca6bu;
    return mixed ^ (mixed >> 13u);
}

fn ups_meet(height: u32, count: u32) {
    let word = ups_scramble(height / UPS_STEPS) % UPS_TABLE_WORDS;
    let difference = atomicExchange(&ups_last_heights[word], height) ^ height;
    if difference < UPS_STEPS {
        atomicAdd(&ups_pairs, 1u);
        // As close as neighbours are when all keys are evenly spread.
        atomicAdd(&ups_close_pairs, u32(difference < ~0u / count));
        atomicMax(&ups_most_meetings, ups_meetings_add(word % UPS_MEETING_COUNTERS) + 1u);
    }
}

fn ups_is_even(route: u32, count: u32) -> bool {
    let pairs_for_each_key = UPS_PAIRS_TRIED / f32(count);
    let slack = f32(ups_slack(route));
    return f32(atomicLoad(&ups_pairs)) <= UPS_MOST_SLACKS * slack * pairs_for_each_key
        && f32(atomicLoad(&ups_close_pairs)) <= UPS_MOST_IN_BIN * pairs_for_each_key + UPS_CLOSE_PAIRS_BY_CHANCE
        && f32(atomicLoad(&ups_most_meetings)) <= slack * f32(UPS_TILE) / f32(count) + UPS_MEETINGS_BY_CHANCE;
}

// Whether to take `route`, on which the sample has these heights. It ends with a barrier.
fn ups_suits(route: u32, heights: array<u32, UPS_ITEMS>, count: u32) -> bool {
    for (var word = ups_thread; word < UPS_TABLE_WORDS; word += UPS_THREADS) {
        atomicStore(&ups_last_heights[word], 0u);
    }
    ups_meetings_clear();
    if ups_is_leader {
        atomicStore(&ups_pairs, 0u);
        atomicStore(&ups_close_pairs, 0u);
        atomicStore(&ups_most_meetings, 0u);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_meet(heights[i], count);
    }
    workgroupBarrier();
    if ups_is_leader {
        ups_verdict_put(0u, u32(select(ups_params.forced_route == route, ups_is_even(route, count), ups_params.forced_route == 0u)));
    }
    return ups_verdict_get()[0] != 0u;
}
