// A bin runs from its edge up to the next. Edges past the first `edge_count` are higher than any value.

#needs UPS_IS_SIGNED
#import core/float_flip
#import core/search as ups_among_edges: Probe = i32, is_before = ups_edge_is_reached

override UPS_BINS_FLOATS: bool = false;
// Whether arithmetic finds the bin, or one beside it. The edges still have the last word.
override UPS_HAS_EVEN_EDGES: bool = false;

@group(0) @binding(4) var<storage, read> ups_edges: array<u32>;

// It orders as the value does. Both zeros are one, and NaN lies beyond the infinities.
fn ups_comparable(value: u32) -> i32 {
    let flip = ups_float_flip(value, UPS_BINS_FLOATS);
    return bitcast<i32>(((value ^ (flip >> 1u)) - flip) ^ ((1u - UPS_IS_SIGNED) << 31u));
}

fn ups_edge_is_reached(edge: u32, value: i32) -> bool {
    return ups_comparable(ups_edges[ups_params.edges_at + edge]) <= value;
}

fn ups_guessed_bin(value: u32) -> u32 {
    let lowest = ups_edges[ups_params.edges_at];
    let offset = select(f32(value - lowest), bitcast<f32>(value) - bitcast<f32>(lowest), UPS_BINS_FLOATS);
    let bin = u32(offset * bitcast<f32>(ups_params.bins_per_unit));
    return select(0u, min(bin, ups_params.edge_count - 2u), ups_edge_is_reached(0u, ups_comparable(value)));
}

fn ups_value_bin(value: u32) -> u32 {
    let probe = ups_comparable(value);
    var first = 0u;
    var end = ups_params.edge_count;
    if UPS_HAS_EVEN_EDGES {
        let guess = ups_guessed_bin(value);
        let is_reached = vec2(ups_edge_is_reached(guess, probe), ups_edge_is_reached(guess + 1u, probe));
        first = select(first, guess + 1u + u32(is_reached.y), is_reached.x);
        end = select(guess + u32(is_reached.x), end, is_reached.y);
    }
    return ups_among_edges_search(first, end, probe) - 1u;
}
