// Unpacks the values of a histogram, and finds their bins. `ups_find_bins` takes all of a thread's values at once,
// and returns the bin of each. Any number from `bins` up means that the value is left out.
//
// The Rust code gives the parameters of `BinParams`, and these constants:
//
//   UPS_IS_SIGNED      1 for signed integers and floats, and 0 for unsigned integers
//   UPS_HALF_FRACTION  the fraction bits of a 16-bit float, and 0 for any other type

#needs UPS_IS_SIGNED, UPS_HALF_FRACTION
#needs UPS_THREAD_VALUES  // The number of values that a thread holds.
#import core/half
#import core/element
#import core/words

alias UpsThreadValues = array<u32, UPS_THREAD_VALUES>;

@group(0) @binding(2) var<storage, read> ups_input: array<u32>;

// Extracts an element from its word, and widens it to the bits of a u32, an i32 or an f32.
fn ups_unpacked_value(word: u32, element: u32) -> u32 {
    if UPS_HALF_FRACTION > 0u {
        return ups_widened(ups_extract(vec2(word), element).x, UPS_HALF_FRACTION);
    }
    if UPS_IS_SIGNED != 0u {
        return bitcast<u32>(extractBits(bitcast<i32>(word), ups_shift_of(element), UPS_BITS));
    }
    return ups_extract(vec2(word), element).x;
}

#choice histogram_bin: by_value, by_edges
#if histogram_bin == by_value

// An integer is its own bin. A negative one reads as a huge number, and so is left out.
fn ups_find_bins(values: UpsThreadValues) -> UpsThreadValues {
    return values;
}

#else

#import core/float_order
#import core/search as ups_among_edges: Probe = i32, is_before = ups_edge_is_reached

// Whether the values and the edges are f32.
override UPS_BINS_FLOATS: bool = false;
// Whether the bins have one width, so that arithmetic can guess the bin. A guess near an edge is still checked against
// the table, and so a value on an edge falls on the same side on every device.
override UPS_HAS_EVEN_EDGES: bool = false;

// The `edge_count` edges, in ascending order. A bin runs from its own edge up to, but not including, the next.
// There may be fewer than `bins + 1`: the missing edges are higher than any value of the type.
@group(0) @binding(4) var<storage, read> ups_edges: array<u32>;

// Returns an i32 that orders as the value does. Both zeros give the same number, and a NaN lies beyond the infinity
// of its sign, and so outside every bin.
fn ups_comparable(value: u32) -> i32 {
    let flip = ups_float_flip(value, UPS_BINS_FLOATS);
    return bitcast<i32>(((value ^ (flip >> 1u)) - flip) ^ ((1u - UPS_IS_SIGNED) << 31u));
}

// Whether a value, as `ups_comparable` gives it, lies at or above this edge.
fn ups_edge_is_reached(edge: u32, value: i32) -> bool {
    return ups_comparable(ups_edges[ups_params.edges_at + edge]) <= value;
}

// Estimates where a value lies among even bins, on a scale where bin n runs from n to n + 1. An integer stands for
// the middle of the unit that it starts. The result stays half a bin away from the outermost edges, which
// `ups_is_within_bins` tests exactly. `sure_distance` in crates/histogram/src/bins.rs bounds this function's error.
fn ups_place_among_bins(value: u32) -> f32 {
    let lowest = ups_edges[ups_params.edges_at];
    let offset = select(f32(value - lowest) + 0.5, bitcast<f32>(value) - bitcast<f32>(lowest), UPS_BINS_FLOATS);
    let highest = f32(min(ups_params.edge_count, ups_params.bins)) - 0.5;
    return min(max(offset * bitcast<f32>(ups_params.bins_per_unit), 0.5), highest);
}

// Whether a value, as `ups_comparable` gives it, lies in any bin.
fn ups_is_within_bins(value: i32) -> bool {
    let has_end = ups_params.edge_count > ups_params.bins;
    return ups_edge_is_reached(0u, value) & !(has_end & ups_edge_is_reached(ups_params.edge_count - 1u, value));
}

// Finds an even bin in the table of edges. If the guess is right, its two edges leave nothing to search. Otherwise they
// tell on which side to search. The search counts the edges that the value has reached, and the bin is one less. Below
// the first edge that wraps around to a huge number.
fn ups_checked_bin(value: i32, guess: u32) -> u32 {
    // A value outside all the bins starts at the nearer end.
    let edge = select(0u, min(guess, ups_params.edge_count - 2u), ups_edge_is_reached(0u, value));
    let is_reached = vec2(ups_edge_is_reached(edge, value), ups_edge_is_reached(edge + 1u, value));
    let first = select(0u, edge + 1u + u32(is_reached.y), is_reached.x);
    let end = select(edge + u32(is_reached.x), ups_params.edge_count, is_reached.y);
    return ups_among_edges_search(first, end, value) - 1u;
}

// Guesses the bins by arithmetic, and checks them all if any of the values lies near an edge.
fn ups_find_even_bins(values: UpsThreadValues) -> UpsThreadValues {
    var bins: UpsThreadValues;
    // How far the least certain value lies from the middle of its bin. It is kept as the bits of a float, so that no
    // compiler can take a NaN for a small distance.
    var farthest = 0u;
    for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
        let place = ups_place_among_bins(values[i]);
        bins[i] = select(UPS_NONE, u32(place), ups_is_within_bins(ups_comparable(values[i])));
        farthest = max(farthest, bitcast<u32>(abs(fract(place) - 0.5)));
    }
    if farthest >= ups_params.sure_distance {
        for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
            bins[i] = ups_checked_bin(ups_comparable(values[i]), bins[i]);
        }
    }
    return bins;
}

// Searches the whole table for each value. The searches are those of core/search.wgsl, but take their steps together,
// so that they share the loop and their loads overlap. Each starts one below bin 0, which wraps around.
fn ups_search_for_bins(values: UpsThreadValues) -> UpsThreadValues {
    var bins: UpsThreadValues;
    for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
        bins[i] = UPS_NONE;
    }
    for (var len = ups_params.edge_count; len > 0u; len /= 2u) {
        for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
            let edge = bins[i] + (len - len / 2u);
            bins[i] = select(bins[i], edge, ups_edge_is_reached(edge, ups_comparable(values[i])));
        }
    }
    return bins;
}

fn ups_find_bins(values: UpsThreadValues) -> UpsThreadValues {
    if UPS_HAS_EVEN_EDGES {
        return ups_find_even_bins(values);
    }
    return ups_search_for_bins(values);
}

#endif
