// Chooses the route of a whole input from a sample of its keys. Every route gives the same result, so a
// sample that misleads costs only time. That time can be long, so the sample's places follow from a seed
// that each plan draws at random, and they change in every run: no input can be prepared against them.

#import radix_sort/keys
#import radix_sort/draw_curve
#import radix_sort/grid
#import radix_sort/judge
#import radix_sort/state
#import workgroup/extent as ups_sample: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS, is_less = ups_key_is_less
#import workgroup/broadcast/* as ups_this_run: WORDS = 2u
#import workgroup/vote/* as ups_has_descent: word = ups_has_descent
#import workgroup/vote/* as ups_is_worth_buckets: word = ups_is_worth_buckets

// Three sweeps and a copy are as quick as buckets.
const UPS_BITS_LEFT_TO_DIGITS = 3u * UPS_DIGIT_BITS;
// Odd, and longer than any sample, so that one run's places are not the next one's.
const UPS_SEED_STEP = 0x9e3779b9u;

var<workgroup> ups_has_descent: atomic<u32>;
var<workgroup> ups_is_worth_buckets: atomic<u32>;

var<private> ups_sample_seed: u32;

// The index of the `nth` key of this run's sample.
fn ups_sampled_index(nth: u32, count: u32) -> u32 {
    return ups_scramble(ups_sample_seed + nth) % count;
}

// Whether any thread finds a key above the next. It holds a barrier.
fn ups_finds_descent(count: u32) -> bool {
    let index = ups_sampled_index(ups_thread, count);
    let next = ups_key_sortable(ups_load_key(min(index + 1u, count - 1u)));
    if ups_key_is_less(next, ups_key_sortable(ups_load_key(index))) || ups_params.forced_route != 0u {
        atomicStore(&ups_has_descent, 1u);
    }
    return ups_has_descent_outcome() != 0u;
}

fn ups_route_for_sample(count: u32, may_take_curve: bool) -> u32 {
    // Onesweep skips every digit of keys that are in order, and the sample would be much of their time.
    if !ups_finds_descent(count) {
        return UPS_BY_DIGITS;
    }
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_key_sortable(ups_load_key(ups_sampled_index(ups_striped(i), count)));
    }
    let extent = ups_sample_find(keys);
    // It also skips the digits that do not vary.
    let varying_bits = UPS_KEY_BITS - ups_shared_bits(extent.low, extent.high);
    if varying_bits > UPS_BITS_LEFT_TO_DIGITS || ups_params.forced_route != 0u {
        atomicStore(&ups_is_worth_buckets, 1u);
    }
    if ups_is_worth_buckets_outcome() == 0u {
        return UPS_BY_DIGITS;
    }

    var top_bits: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        top_bits[i] = ups_top_bits(keys[i]);
    }
    if ups_suits(UPS_BY_TOP_BITS, top_bits, count) {
        return UPS_BY_TOP_BITS;
    }
    if !may_take_curve {
        return UPS_BY_DIGITS;
    }
    let reach = ups_reach_around(extent.low, extent.high);
    if ups_is_leader {
        ups_new_choice.reach = reach;
    }
    return select(UPS_BY_DIGITS, UPS_BY_CURVE, ups_suits(UPS_BY_CURVE, ups_heights_on_curve(keys, reach), count));
}

// Notes the choice and the sweeps' grid, and returns its route.
fn ups_choose_route(may_take_curve: bool) -> u32 {
    ups_sample_clear();
    ups_cells_clear();
    if ups_is_leader {
        ups_this_run_put(0u, ups_count());
        ups_this_run_put(1u, ups_params.sample_seed + ups_new_choice.runs * UPS_SEED_STEP);
        ups_new_choice.runs++;
        atomicStore(&ups_has_descent, 0u);
        atomicStore(&ups_is_worth_buckets, 0u);
    }
    let this_run = ups_this_run_get();
    let count = this_run[0];
    ups_sample_seed = this_run[1];
    var route = UPS_BY_DIGITS;
    if count > ups_params.count_left_to_digits {
        route = ups_route_for_sample(count, may_take_curve);
    }
    if ups_is_leader {
        ups_new_choice.route = route;
        ups_new_choice.sweeps = select(UPS_BUCKET_SWEEPS, ups_params.dispatches, route == UPS_BY_DIGITS);
        ups_new_choice.windows = select(ups_div_ceil(count, ups_window_stride(route)), 0u, route == UPS_BY_DIGITS);
        ups_new_choice.count = count;
        ups_new_choice.has_descent = atomicLoad(&ups_has_descent);
        ups_set_grid(ups_div_ceil(count, UPS_SWEEP_TILE));
    }
    return route;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_choose_by_sample(builtins: UpsBuiltins) {
    ups_enter(builtins);
    ups_choose_route(true);
}
