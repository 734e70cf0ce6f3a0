// Draws the curve of `curve.wgsl` through a sample, which is a tile of sortable keys.

#import radix_sort/choice
#import workgroup/tile
#import workgroup/histogram as ups_cells: BINS = UPS_CELLS
#import workgroup/sums as ups_weights: WORDS = 1u, THREADS = UPS_DRAWING_THREADS

const UPS_DRAWING_THREADS = 256u;
const UPS_DEPTHS_PER_STEP = UPS_STEPS / UPS_CELLS;
const UPS_CELLS_EACH = UPS_CELLS / UPS_DRAWING_THREADS;

@group(0) @binding(13) var<storage, read_write> ups_new_choice: UpsChoice;

// The sample's extent and a margin for the keys that it missed: two to four times as wide in all.
fn ups_reach_around(low: UpsKey, high: UpsKey) -> UpsReach {
    let spare_bits = clamp(ups_key_leading_zeros(ups_key_minus(high, low)), 1u, UPS_KEY_BITS - 2u) - 1u;
    var one: UpsKey;
    one[0] = 1u;
    let quarter = ups_key_shifted_up(one, UPS_KEY_BITS - 2u - spare_bits);
    let width = ups_key_minus(ups_key_times(quarter, 4u), one);
    // No ceiling lies above the last key, which has to get the last bucket.
    let last = ups_key_sortable(ups_key_last());
    var reach = UpsReach(UpsKey(), last, spare_bits);
    let headroom = ups_key_minus(last, high);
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
    var own = 0u;
    for (var i = 0u; i < UPS_CELLS_EACH; i++) { // unroll
        weights[i] = ups_cells_count((ups_thread * UPS_CELLS_EACH + i) % UPS_CELLS) + 1u;
        own += weights[i];
    }
    var weight_above = ups_weights_word_before(own);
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

// A barrier has followed `ups_cells_clear`.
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
        // A height leaves out the lowest bits of a depth. Following the piece's slope through those keeps keys
        // that differ only there from looking like repeats.
        let piece = ups_cells_count(ups_cell(depths[i]));
        let left_out = depths[i] % UPS_DEPTHS_PER_STEP * (piece % UPS_STEPS) / UPS_DEPTHS_PER_STEP;
        heights[i] = ups_height(piece, depths[i]) - left_out;
    }
    return heights;
}
