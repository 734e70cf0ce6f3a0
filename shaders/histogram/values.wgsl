// Finds the bins of a histogram's values. `ups_find_bins` takes all of a thread's values at once, and returns the bin
// of each. Any number from `bins` up means that the value is left out.
//
// The Rust code gives the parameters of `BinParams`.

#needs UPS_THREAD_VALUES  // The number of values that a thread holds.
#import core/words
#import histogram/input

alias UpsThreadValues = array<UpsBits, UPS_THREAD_VALUES>;
alias UpsThreadBins = array<u32, UPS_THREAD_VALUES>;

#choice histogram_bin: by_value, by_edges
#if histogram_bin == by_value

// An integer is its own bin. A negative one reads as a huge number, and so is left out.
fn ups_find_bins(values: UpsThreadValues) -> UpsThreadBins {
    var bins: UpsThreadBins;
    for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
        let words = ups_value_words(values[i]);
        bins[i] = select(UPS_NONE, words.x, words.y == 0u);
    }
    return bins;
}

#else

#import core/search as ups_among_edges: Probe = UpsComparable, is_before = ups_edge_is_reached

// Whether the bins have one width, so that arithmetic can guess the bin. A guess near an edge is still checked against
// the table, and so a value on an edge falls on the same side on every device.
override UPS_HAS_EVEN_EDGES: bool = false;
// Whether a value that equals the last edge is counted.
override UPS_IS_CLOSED: bool = false;
// Whether `write_edges.wgsl` has written the table. Three words then follow it, in place of what the host cannot know:
// `bins_per_unit`, `sure_distance`, and the bin of a value that equals the last edge.
override UPS_HAS_FOUND_EDGES: bool = false;

// The `edge_count` edges, in ascending order. A bin runs from its own edge up to, but not including, the next.
// There may be fewer than `bins + 1`: the missing edges are higher than any value of the type.
@group(0) @binding(4) var<storage, read> ups_edges: array<u32>;

// Returns one of the words that follow a table that was found on the GPU, and otherwise the host's value for it.
fn ups_found_or(word: u32, from_host: u32) -> u32 {
    if UPS_HAS_FOUND_EDGES {
        return ups_edges[ups_params.edges_at + ups_params.edge_count * UPS_WORDS + word];
    }
    return from_host;
}

// ---- What depends on the size of a value ----

#if histogram_value == narrow

#import core/float_order

alias UpsComparable = i32;

fn ups_edge(edge: u32) -> UpsBits {
    return ups_edges[ups_params.edges_at + edge];
}

// Returns an integer that orders as the value does. Both zeros give the same number, and a NaN lies beyond the
// infinity of its sign, and so outside every bin.
fn ups_comparable(value: UpsBits) -> UpsComparable {
    let flip = ups_float_flip(value, UPS_BINS_FLOATS);
    return bitcast<i32>(((value ^ (flip >> 1u)) - flip) ^ ((1u - UPS_IS_SIGNED) << 31u));
}

// Whether a value, as `ups_comparable` gives it, lies at or above this edge.
fn ups_edge_is_reached(edge: u32, value: UpsComparable) -> bool {
    return ups_comparable(ups_edge(edge)) <= value;
}

// Estimates how far a value lies above the first edge. An integer stands for the middle of the unit that it starts.
fn ups_above_lowest(value: UpsBits) -> f32 {
    let lowest = ups_edge(0u);
    return select(f32(value - lowest) + 0.5, bitcast<f32>(value) - bitcast<f32>(lowest), UPS_BINS_FLOATS);
}

#else

#import core/u64
#import histogram/fixed_point

alias UpsComparable = vec2u;

fn ups_edge(edge: u32) -> UpsBits {
    let at = ups_params.edges_at + 2u * edge;
    return vec2(ups_edges[at], ups_edges[at + 1u]);
}

fn ups_comparable(value: UpsBits) -> UpsComparable {
    let is_negative_float = UPS_BINS_FLOATS & ups_is_negative(value);
    return select(value ^ (UPS_SIGN * UPS_IS_SIGNED), ups_sub64(vec2u(), value), is_negative_float);
}

fn ups_edge_is_reached(edge: u32, value: UpsComparable) -> bool {
    return !ups_less64(value, ups_comparable(ups_edge(edge)));
}

// For floats, the unit is that of `fixed_point.wgsl`.
fn ups_above_lowest(value: UpsBits) -> f32 {
    if UPS_BINS_FLOATS {
        // A value outside the bins has no fixed point, and must not seem to lie near an edge.
        let distance = ups_double_distance(ups_edge(0u), ups_edge(ups_params.edge_count - 1u), value);
        return select(0.0, distance, ups_is_within_bins(ups_comparable(value)));
    }
    return ups_integer_distance(ups_edge(0u), value) + 0.5;
}

#endif

// ---- Finding the bins ----

// Estimates where a value lies among even bins, on a scale where bin n runs from n to n + 1. The result stays half a
// bin away from the outermost edges, which `ups_is_within_bins` tests exactly. `sure_distance` in
// crates/histogram/src/guess.rs bounds this function's error.
fn ups_place_among_bins(value: UpsBits) -> f32 {
    let offset = ups_above_lowest(value);
    let highest = f32(min(ups_params.edge_count, ups_params.bins)) - 0.5;
    return min(max(offset * bitcast<f32>(ups_found_or(0u, ups_params.bins_per_unit)), 0.5), highest);
}

// Whether a value, as `ups_comparable` gives it, lies in any bin.
fn ups_is_within_bins(value: UpsComparable) -> bool {
    let has_end = ups_params.edge_count > ups_params.bins;
    return ups_edge_is_reached(0u, value) & !(has_end & ups_edge_is_reached(ups_params.edge_count - 1u, value));
}

// Finds an even bin in the table of edges. If the guess is right, its two edges leave nothing to search. Otherwise they
// tell on which side to search. The search counts the edges that the value has reached, and the bin is one less. Below
// the first edge that wraps around to a huge number.
fn ups_checked_bin(value: UpsComparable, guess: u32) -> u32 {
    // A value outside all the bins starts at the nearer end.
    let edge = select(0u, min(guess, ups_params.edge_count - 2u), ups_edge_is_reached(0u, value));
    let is_reached = vec2(ups_edge_is_reached(edge, value), ups_edge_is_reached(edge + 1u, value));
    let first = select(0u, edge + 1u + u32(is_reached.y), is_reached.x);
    let end = select(edge + u32(is_reached.x), ups_params.edge_count, is_reached.y);
    return ups_among_edges_search(first, end, value) - 1u;
}

// Guesses the bins by arithmetic, and checks the values that lie near an edge.
fn ups_find_even_bins(values: UpsThreadValues) -> UpsThreadBins {
    var bins: UpsThreadBins;
    // How far each value lies from the middle of its bin. The distances are kept as the bits of floats, so that no
    // compiler can take a NaN for a small one.
    var distances: array<u32, UPS_THREAD_VALUES>;
    var farthest = 0u;
    for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
        let place = ups_place_among_bins(values[i]);
        bins[i] = select(UPS_NONE, u32(place), ups_is_within_bins(ups_comparable(values[i])));
        distances[i] = bitcast<u32>(abs(fract(place) - 0.5));
        farthest = max(farthest, distances[i]);
    }
    // Most threads have no such value, and so take one branch for all of theirs.
    let sure_distance = ups_found_or(1u, ups_params.sure_distance);
    if farthest >= sure_distance {
        for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
            if distances[i] >= sure_distance {
                bins[i] = ups_checked_bin(ups_comparable(values[i]), bins[i]);
            }
        }
    }
    return bins;
}

// Searches the whole table for each value. The searches are those of core/search.wgsl, but take their steps together,
// so that they share the loop and their loads overlap. Each starts one below bin 0, which wraps around.
fn ups_search_for_bins(values: UpsThreadValues) -> UpsThreadBins {
    var bins: UpsThreadBins;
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

fn ups_find_bins(values: UpsThreadValues) -> UpsThreadBins {
    var bins: UpsThreadBins;
    if UPS_HAS_EVEN_EDGES {
        bins = ups_find_even_bins(values);
    } else {
        bins = ups_search_for_bins(values);
    }
    if UPS_IS_CLOSED {
        let last_edge = ups_comparable(ups_edge(ups_params.edge_count - 1u));
        let top_bin = ups_found_or(2u, ups_params.bins - 1u);
        for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
            bins[i] = select(bins[i], top_bin, all(ups_comparable(values[i]) == last_edge));
        }
    }
    return bins;
}

#endif
