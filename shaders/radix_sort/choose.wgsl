// Readies the state for a whole input, and chooses its route from a sample of its keys. Every route
// gives the same result, so a sample that misleads costs only time.

#import radix_sort/grid
#import radix_sort/judge
#import radix_sort/state
#import workgroup/extent as ups_sample: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS, is_less = ups_key_is_less
#import workgroup/histogram as ups_cells: BINS = UPS_CELLS
#import workgroup/sums as ups_weights: WORDS = 1u, THREADS = UPS_DRAWING_THREADS

// Three sweeps and a copy are as quick as buckets.
const UPS_BITS_LEFT_TO_DIGITS = 3u * UPS_DIGIT_BITS;
const UPS_DRAWING_THREADS = 256u;
const UPS_CELLS_EACH = UPS_CELLS / UPS_DRAWING_THREADS;

@group(0) @binding(13) var<storage, read_write> ups_new_choice: UpsChoice;

var<workgroup> ups_shared_count: u32;
var<workgroup> ups_is_worth_buckets: atomic<u32>;

// The sample's extent and a margin for the keys that it missed: two to four times as wide in all.
fn ups_reach_around(extent: ups_sample_Extent) -> UpsReach {
    let spare_bits = clamp(ups_key_leading_zeros(ups_key_minus(extent.high, extent.low)), 1u, UPS_KEY_BITS - 2u) - 1u;
    var one: UpsKey;
    one[0] = 1u;
    let quarter = ups_key_shifted_up(one, UPS_KEY_BITS - 2u - spare_bits);
    let width = ups_key_minus(ups_key_times(quarter, 4u), one);
    // No ceiling lies above the last key, which has to get the last bucket.
    let last = ups_key_sortable(ups_key_last());
    var reach = UpsReach(UpsKey(), last, spare_bits);
    let headroom = ups_key_minus(last, extent.high);
    if ups_key_is_less(quarter, headroom) {
        reach.ceiling = ups_key_minus(last, ups_key_minus(headroom, quarter));
    }
    if ups_key_is_less(width, reach.ceiling) {
        reach.floor = ups_key_minus(reach.ceiling, width);
    }
    return reach;
}

// Shares the steps out by the cells' counts, and one more for each. The counts become the pieces.
fn ups_draw_curve() {
    var weights: array<u32, UPS_CELLS_EACH>;
    var own: array<u32, 1>;
    for (var i = 0u; i < UPS_CELLS_EACH; i++) { // unroll
        weights[i] = ups_cells_count((ups_thread * UPS_CELLS_EACH + i) % UPS_CELLS) + 1u;
        own[0] += weights[i];
    }
    var weight_above = ups_weights_before(own)[0];
    if ups_thread < UPS_DRAWING_THREADS {
        for (var i = 0u; i < UPS_CELLS_EACH; i++) { // unroll
            let steps = vec2(weight_above, weight_above + weights[i]) * (UPS_STEPS - 1u) / (UPS_TILE + UPS_CELLS);
            let piece = ups_piece(steps.x, steps.y - steps.x);
            atomicStore(&ups_cells_counts[ups_thread * UPS_CELLS_EACH + i], piece);
            ups_new_choice.pieces[ups_thread * UPS_CELLS_EACH + i] = piece;
            weight_above += weights[i];
        }
    }
    workgroupBarrier();
}

fn ups_heights_on_curve(keys: array<UpsKey, UPS_ITEMS>, reach: UpsReach) -> array<u32, UPS_ITEMS> {
    var depths: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        depths[i] = ups_depth(reach, keys[i]);
        ups_cells_add(ups_cell(depths[i]));
    }
    workgroupBarrier();
    ups_draw_curve();
    var heights: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // The bits that a height leaves out tell close keys apart.
        heights[i] = ups_height(ups_cells_count(ups_cell(depths[i])), depths[i]) ^ (depths[i] % (UPS_STEPS / UPS_CELLS));
    }
    return heights;
}

// Up to the highest that varies.
fn ups_varying_bits_of(extent: ups_sample_Extent) -> u32 {
    var differences: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        differences[word] = extent.low[word] ^ extent.high[word];
    }
    return UPS_KEY_BITS - ups_key_leading_zeros(differences);
}

fn ups_choose_route(count: u32) -> u32 {
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_key_sortable(ups_load_key(ups_scramble(ups_striped(i)) % count));
    }
    let next = ups_key_sortable(ups_load_key(min(ups_scramble(ups_thread) % count + 1u, count - 1u)));
    let descends = ups_key_is_less(next, keys[0]);
    let extent = ups_sample_find(keys);
    // Onesweep skips the digits that do not vary, and all of them if the keys are in order.
    if (descends && ups_varying_bits_of(extent) > UPS_BITS_LEFT_TO_DIGITS) || ups_params.forced_route != 0u {
        atomicStore(&ups_is_worth_buckets, 1u);
    }
    if workgroupUniformLoad(&ups_is_worth_buckets) == 0u {
        return UPS_BY_DIGITS;
    }

    var top_bits: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        top_bits[i] = ups_top_bits(keys[i]);
    }
    if ups_suits(UPS_BY_TOP_BITS, top_bits, count) {
        return UPS_BY_TOP_BITS;
    }
    let reach = ups_reach_around(extent);
    if ups_is_leader {
        ups_new_choice.reach = reach;
    }
    return select(UPS_BY_DIGITS, UPS_BY_CURVE, ups_suits(UPS_BY_CURVE, ups_heights_on_curve(keys, reach), count));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_choose(builtins: UpsBuiltins) {
    ups_enter(builtins);
    for (var word = ups_thread; word < arrayLength(&ups_state); word += UPS_THREADS) {
        atomicStore(&ups_state[word], 0u);
    }
    ups_sample_clear();
    ups_cells_clear();
    if ups_is_leader {
        ups_shared_count = ups_count();
        atomicStore(&ups_is_worth_buckets, 0u);
    }
    let count = workgroupUniformLoad(&ups_shared_count);
    var route = UPS_BY_DIGITS;
    if count > ups_params.count_left_to_digits {
        route = ups_choose_route(count);
    }
    if ups_is_leader {
        ups_new_choice.route = route;
        ups_new_choice.sweeps = select(UPS_BUCKET_BITS / UPS_DIGIT_BITS, ups_params.dispatches, route == UPS_BY_DIGITS);
        ups_new_choice.windows = select(ups_div_ceil(count, ups_window_stride(route)), 0u, route == UPS_BY_DIGITS);
        ups_new_choice.count = count;
        ups_set_grid(ups_div_ceil(count, UPS_SWEEP_TILE));
    }
}
