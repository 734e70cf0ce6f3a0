// Chooses a route from a sample of the keys. One workgroup of the histogram's dispatch runs this, while the others
// count. It takes the first of these answers that applies:
//
//   1. by digits, if the keys are few, seem to be in order, or differ only in their lowest 24 bits;
//   2. by top bits, if those pass the uniformity test;
//   3. by CDF, if the quantiles pass it, under a CDF that is fitted to the sample;
//   4. by digits.
//
// Every route gives the same result, so a misleading sample costs only time. That can be a long time, however. So the
// sample's positions follow from a seed that each plan draws at random, and change in every run, which leaves no way
// to prepare an input against them.
//
// This workgroup counts no digits, so it borrows the histogram's counters and scan. The counters hold the two tables
// of the uniformity test, except between the two tests, when they hold the CDF's intervals.

#needs UPS_SAMPLE_ITEMS, ups_counters_counts, ups_counters_add, ups_counters_count, ups_counters_clear
#needs ups_sums_word_before
#import device/grid
#import radix_sort/onesweep/state
#import workgroup/extent as ups_sample: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_SAMPLE_ITEMS,
    is_less = ups_key_is_less
#import workgroup/broadcast as ups_this_run: WORDS = 2u
#import workgroup/broadcast as ups_test_result: WORDS = 1u
#import workgroup/vote as ups_has_descent: word = ups_has_descent
#import workgroup/vote as ups_is_worth_buckets: word = ups_is_worth_buckets

const UPS_SAMPLE_LEN = UPS_THREADS * UPS_SAMPLE_ITEMS;

var<workgroup> ups_has_descent: atomic<u32>;
var<workgroup> ups_is_worth_buckets: atomic<u32>;

// ---- Sampling ----

// The seed advances by this much in each run. The step is odd and far longer than a sample, so that runs do not
// share their positions.
const UPS_SEED_STEP = 0x9e3779b9u;

var<private> ups_sample_seed: u32;

fn ups_scramble(word: u32) -> u32 {
    var mixed = (word + 1u) * 0x9e3779b1u;
    mixed = (mixed ^ (mixed >> 15u)) * 0x85ebca6bu;
    return mixed ^ (mixed >> 13u);
}

// Returns the index of the `nth` key of this run's sample.
fn ups_sampled_index(nth: u32, count: u32) -> u32 {
    return ups_scramble(ups_sample_seed + nth) % count;
}

// Each thread compares one sampled key with its successor. This function contains a barrier.
fn ups_finds_descent(count: u32) -> bool {
    let index = ups_sampled_index(ups_thread, count);
    let next = ups_key_sortable(ups_load_key(min(index + 1u, count - 1u)));
    if ups_key_is_less(next, ups_key_sortable(ups_load_key(index))) || ups_params.forced_route != 0u {
        atomicStore(&ups_has_descent, 1u);
    }
    return ups_has_descent_outcome() != 0u;
}

// ---- The uniformity test ----
//
// The test takes a 32-bit number for each sampled key, whose high half is its bucket: the top bits, or the quantile.
// Two sampled keys share a bucket about as often as any two keys do. So the number of *collisions*, which are pairs of
// samples in one bucket, estimates how long the bucket of a typical key is. To find them, each sample exchanges
// itself into a hash table by its bucket, and looks at the one that was there before.

const UPS_TABLE_WORDS = UPS_SAMPLE_LEN / 2u;
// After the table come counters of the collisions by hash value, which reveal a single long bucket.
const UPS_COLLISION_COUNTERS = UPS_SAMPLE_LEN / 4u;
const UPS_SAMPLER_COUNTERS = UPS_TABLE_WORDS + UPS_COLLISION_COUNTERS;
// The sample has n^2 / 2 pairs. About 4 in 7 of them would be noticed; for the others, a sample from another bucket
// takes the table's word in between.
const UPS_PAIRS_TRIED = f32(UPS_SAMPLE_LEN * UPS_SAMPLE_LEN) * 2.0 / 7.0;

// If a typical bucket is longer than the slack by this factor, about one group in fifty outgrows its tile.
const UPS_MOST_BUCKET_PER_SLACK = 1.25;
// If more keys than this share a bin of `bins.wgsl`, comparing them takes longer than two more passes.
const UPS_MOST_IN_BIN = 12.0;
// Evenly spread keys hardly ever exceed the expected numbers by more than these.
const UPS_CLOSE_COLLISIONS_BY_CHANCE = 2.0;
const UPS_COLLISIONS_IN_BUCKET_BY_CHANCE = 3.0;

var<workgroup> ups_collisions: atomic<u32>;
// The collisions whose two samples are as close as neighbours would be among evenly spread keys. Repeated keys and
// fine clusters cause those.
var<workgroup> ups_close_collisions: atomic<u32>;
var<workgroup> ups_most_collisions_in_bucket: atomic<u32>;

// An empty word looks like a sample of bucket 0. That adds at most one false collision, which the limits absorb.
fn ups_count_collision(sample: u32, count: u32) {
    let word = ups_scramble(sample >> (32u - UPS_BUCKET_BITS)) % UPS_TABLE_WORDS;
    let difference = atomicExchange(&ups_counters_counts[word], sample) ^ sample;
    if difference >> (32u - UPS_BUCKET_BITS) == 0u {
        atomicAdd(&ups_collisions, 1u);
        atomicAdd(&ups_close_collisions, u32(difference < ~0u / count));
        let earlier = ups_counters_add(UPS_TABLE_WORDS + word % UPS_COLLISION_COUNTERS);
        atomicMax(&ups_most_collisions_in_bucket, earlier + 1u);
    }
}

fn ups_are_collisions_few(route: u32, count: u32) -> bool {
    // If every key shared its bucket with one other, the test would find this many collisions.
    let per_neighbour = UPS_PAIRS_TRIED / f32(count);
    let slack = f32(ups_slack(route));
    let samples_in_slack = slack * f32(UPS_SAMPLE_LEN) / f32(count);
    return f32(atomicLoad(&ups_collisions)) <= UPS_MOST_BUCKET_PER_SLACK * slack * per_neighbour
        && f32(atomicLoad(&ups_close_collisions)) <= UPS_MOST_IN_BIN * per_neighbour + UPS_CLOSE_COLLISIONS_BY_CHANCE
        && f32(atomicLoad(&ups_most_collisions_in_bucket)) <= samples_in_slack + UPS_COLLISIONS_IN_BUCKET_BY_CHANCE;
}

// Returns whether the buckets of `route` are even enough, or whether a test forces that route. The counters must be
// free when it starts, and it ends with a barrier.
fn ups_passes_uniformity_test(route: u32, samples: array<u32, UPS_SAMPLE_ITEMS>, count: u32) -> bool {
    ups_counters_clear();
    if ups_is_leader {
        atomicStore(&ups_collisions, 0u);
        atomicStore(&ups_close_collisions, 0u);
        atomicStore(&ups_most_collisions_in_bucket, 0u);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_SAMPLE_ITEMS; i++) { // unroll
        ups_count_collision(samples[i], count);
    }
    workgroupBarrier();
    if ups_is_leader {
        let is_forced = ups_params.forced_route != 0u;
        ups_test_result_put(0u, u32(select(ups_are_collisions_few(route, count), ups_params.forced_route == route, is_forced)));
    }
    return ups_test_result_get()[0] != 0u;
}

// ---- Fitting the CDF ----

// The histogram's scan covers UPS_RADIX threads, and each of those fits this many intervals.
const UPS_INTERVALS_EACH = UPS_CDF_INTERVALS / UPS_RADIX;
// `ups_quantile` uses 16 bits of a depth below its interval, so it cannot tell this many neighbouring depths apart.
const UPS_MERGED_DEPTHS = 1u << (32u - UPS_CDF_INTERVAL_BITS - 16u);

// Returns the range from `low` to `high` with a margin for keys that the sample has missed. Its width is a power of
// two, and two to four times that of the sample.
fn ups_range_around(low: UpsKey, high: UpsKey) -> UpsCdfRange {
    let spare_bits = clamp(ups_key_leading_zeros(ups_key_minus(high, low)), 1u, UPS_KEY_BITS - 2u) - 1u;
    var one: UpsKey;
    one[0] = 1u;
    let quarter = ups_key_shifted_up(one, UPS_KEY_BITS - 2u - spare_bits);
    let width = ups_key_minus(ups_key_times(quarter, 4u), one);
    // The ceiling must not lie above the highest possible key, which has to get the last bucket.
    let last = ups_key_sortable(ups_key_last());
    var range = UpsCdfRange(UpsKey(), last, spare_bits);
    let headroom = ups_key_minus(last, high);
    if ups_key_is_less(quarter, headroom) {
        range.ceiling = ups_key_minus(last, ups_key_minus(headroom, quarter));
    }
    if ups_key_is_less(width, range.ceiling) {
        range.floor = ups_key_minus(range.ceiling, width);
    }
    return range;
}

// Replaces each interval's count of samples by its piece. An interval's share of the steps follows its count plus one,
// so that an interval without samples still gets some. It ends with a barrier.
fn ups_fit_pieces() {
    var weights: array<u32, UPS_INTERVALS_EACH>;
    var own = 0u;
    for (var i = 0u; i < UPS_INTERVALS_EACH; i++) { // unroll
        weights[i] = ups_counters_count((ups_thread * UPS_INTERVALS_EACH + i) % UPS_CDF_INTERVALS) + 1u;
        own += weights[i];
    }
    var weight_above = ups_sums_word_before(own);
    if ups_thread < UPS_RADIX {
        for (var i = 0u; i < UPS_INTERVALS_EACH; i++) { // unroll
            let bounds = vec2(weight_above, weight_above + weights[i]);
            let steps = bounds * (UPS_CDF_STEPS - 1u) / (UPS_SAMPLE_LEN + UPS_CDF_INTERVALS);
            let piece = ups_piece(steps.x, steps.y - steps.x);
            atomicStore(&ups_counters_counts[ups_thread * UPS_INTERVALS_EACH + i], piece);
            ups_choice.cdf_pieces[ups_thread * UPS_INTERVALS_EACH + i] = piece;
            weight_above += weights[i];
        }
    }
    workgroupBarrier();
}

// Fits the CDF to the sample, and returns the quantiles of this thread's keys. It ends with a barrier.
fn ups_fit_cdf(keys: array<UpsKey, UPS_SAMPLE_ITEMS>, range: UpsCdfRange) -> array<u32, UPS_SAMPLE_ITEMS> {
    ups_counters_clear();
    if ups_is_leader {
        ups_choice.cdf_range = range;
    }
    workgroupBarrier();
    var depths: array<u32, UPS_SAMPLE_ITEMS>;
    for (var i = 0u; i < UPS_SAMPLE_ITEMS; i++) { // unroll
        depths[i] = ups_depth(range, keys[i]);
        ups_counters_add(ups_interval_of(depths[i]));
    }
    workgroupBarrier();
    ups_fit_pieces();
    var quantiles: array<u32, UPS_SAMPLE_ITEMS>;
    for (var i = 0u; i < UPS_SAMPLE_ITEMS; i++) { // unroll
        // `ups_quantile` ignores the lowest bits of a depth. Following the piece's slope through those bits keeps
        // keys that differ only there from looking like repeats to the uniformity test.
        let piece = ups_counters_count(ups_interval_of(depths[i]));
        let ignored = depths[i] % UPS_MERGED_DEPTHS * (piece % UPS_CDF_STEPS) / UPS_MERGED_DEPTHS;
        quantiles[i] = ups_quantile(piece, depths[i]) - ignored;
    }
    workgroupBarrier();
    return quantiles;
}

// ---- The choice ----

// Keys that differ only in this many low bits take at most three passes and a copy, which is as fast as buckets.
const UPS_BITS_LEFT_TO_DIGITS = 3u * UPS_DIGIT_BITS;

fn ups_route_for_sample(count: u32) -> u32 {
    // Onesweep skips every pass if the keys are in order.
    if !ups_finds_descent(count) {
        return UPS_BY_DIGITS;
    }
    var keys: array<UpsKey, UPS_SAMPLE_ITEMS>;
    for (var i = 0u; i < UPS_SAMPLE_ITEMS; i++) { // unroll
        keys[i] = ups_key_sortable(ups_load_key(ups_sampled_index(ups_striped(i), count)));
    }
    let extent = ups_sample_find(keys);
    let varying_bits = UPS_KEY_BITS - ups_shared_bits(extent.low, extent.high);
    // Every thread has the same answer. The vote only makes it uniform in the eyes of WGSL.
    if varying_bits > UPS_BITS_LEFT_TO_DIGITS || ups_params.forced_route != 0u {
        atomicStore(&ups_is_worth_buckets, 1u);
    }
    if ups_is_worth_buckets_outcome() == 0u {
        return UPS_BY_DIGITS;
    }

    var top_bits: array<u32, UPS_SAMPLE_ITEMS>;
    for (var i = 0u; i < UPS_SAMPLE_ITEMS; i++) { // unroll
        top_bits[i] = ups_top_bits(keys[i]);
    }
    if ups_passes_uniformity_test(UPS_BY_TOP_BITS, top_bits, count) {
        return UPS_BY_TOP_BITS;
    }
    if !UPS_HAS_CDF {
        return UPS_BY_DIGITS;
    }
    let quantiles = ups_fit_cdf(keys, ups_range_around(extent.low, extent.high));
    return select(UPS_BY_DIGITS, UPS_BY_CDF, ups_passes_uniformity_test(UPS_BY_CDF, quantiles, count));
}

// Tells the later dispatches, and the histogram's other workgroups, what has been chosen.
fn ups_write_choice(route: u32, count: u32) {
    if route != UPS_BY_DIGITS {
        let first_digit = select(ups_digits() - UPS_BUCKET_PASSES, ups_digits(), route == UPS_BY_CDF);
        atomicStore(&ups_state[UPS_FIRST_DIGIT_TO_COUNT], first_digit);
    }
    let bucket_groups = select(ups_div_ceil(count, ups_cut_stride(route)), 0u, route == UPS_BY_DIGITS);
    // The first workgroup of `sort_group.wgsl` also clears the state, so it runs on every route.
    let group_grid = ups_grid_of(max(bucket_groups, 1u));
    ups_choice.group_grid[0] = group_grid.x;
    ups_choice.group_grid[1] = group_grid.y;
    ups_choice.group_grid[2] = 1u;
    ups_choice.route = route;
    ups_choice.count = count;
    ups_choice.bucket_groups = bucket_groups;
    ups_choice.has_descent = atomicLoad(&ups_has_descent);
    ups_set_grid(ups_div_ceil(count, UPS_PASS_TILE));
}

fn ups_choose_route() {
    ups_sample_clear();
    if ups_is_leader {
        ups_this_run_put(0u, ups_long_count());
        ups_this_run_put(1u, ups_params.sample_seed + ups_choice.runs * UPS_SEED_STEP);
        ups_choice.runs++;
        atomicStore(&ups_has_descent, 0u);
        atomicStore(&ups_is_worth_buckets, 0u);
    }
    let this_run = ups_this_run_get();
    let count = this_run[0];
    ups_sample_seed = this_run[1];
    var route = UPS_BY_DIGITS;
    if count >= ups_params.fewest_for_buckets {
        route = ups_route_for_sample(count);
    }
    if ups_is_leader {
        ups_write_choice(route, count);
    }
}
