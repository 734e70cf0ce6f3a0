// The second step of a histogram whose range comes from its data. It does on the GPU what the host does for a range
// that the caller gives, in `even_edge` and `sure_distance` in crates/histogram/src:
//
// 1. Every workgroup combines the extents that `find_extents.wgsl` has written, which gives the range.
// 2. Each thread computes one edge. It writes the edge to the table that `values.wgsl` reads and, as an f64, to the
//    caller's output.
// 3. The thread of the last edge writes the three words that follow the table; `values.wgsl` describes them.
//
// One variant serves every type of value. It takes the parameters of `EdgeParams`, and its arithmetic is that of f64.

#import core/arithmetic/float
#import core/half
#import histogram/extent
#import histogram/fixed_point

@group(0) @binding(2) var<storage, read> ups_extents: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> ups_edges: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_output_edges: array<u32>;

const UPS_HALF_UNIT = UPS_ONE - UPS_UNIT;
// The difference between the exponent biases of f64 and f32.
const UPS_DOUBLE_REBIAS = 896u;
const UPS_SINGLE_EPSILON = 1.0 / 8388608.0;
// The least normal f32, rounded up.
const UPS_LEAST_NORMAL_SINGLE = 1.2e-38;

// The range of the bins.
struct UpsRange {
    // The least and the greatest value, as ordinals.
    least: vec2u,
    greatest: vec2u,
    // The first and the last edge, as f64.
    low: vec2u,
    high: vec2u,
}

// ---- Conversions ----

// Returns the f64 that is nearest to `integer` * 2^`exponent`.
fn ups_double_of(integer: vec2u, exponent: i32, is_negative: bool) -> vec2u {
    return ups_round(UpsUnpacked(integer, UPS_BIAS + 63 + exponent)) | select(vec2u(), UPS_SIGN, is_negative);
}

// Converts a finite f32 to an f64.
fn ups_double_of_single(single: u32) -> vec2u {
    let field = (single >> 23u) & 0xffu;
    let significand = (single & 0x7fffffu) | (min(field, 1u) << 23u);
    return ups_double_of(vec2(significand, 0u), i32(max(field, 1u)) - 150, single >= 0x80000000u);
}

// Rounds an f64 to the nearest f32, which must be finite.
fn ups_single_of_double(value: vec2u) -> u32 {
    let number = ups_unpack_float(value);
    // A subnormal f32 has the scale of the field 1, and loses more bits. Two bits are kept for the rounding.
    let field = max(ups_field(value), UPS_DOUBLE_REBIAS + 1u);
    let quarters = ups_shr_sticky(number.significand, 62u - 23u - 2u + field - ups_field(value)).x;
    return (((field - UPS_DOUBLE_REBIAS - 1u) << 23u) + ups_shr_rounded(quarters, 2u)) | (value.y & UPS_SIGN.y);
}

// Returns the f64 that is nearest to the value with this ordinal.
fn ups_double_of_ordinal(ordinal: vec2u) -> vec2u {
    let sign = ups_params.sign_bit;
    let is_negative = ups_less64(ordinal, sign);
    if ups_params.is_float == 0u {
        return ups_double_of(select(ups_sub64(ordinal, sign), ups_sub64(sign, ordinal), is_negative), 0, is_negative);
    }
    let bits = select(ordinal ^ sign, ~ordinal, is_negative);
    return select(bits, ups_double_of_single(bits.x), ups_params.edge_words == 1u);
}

// ---- The edges ----

// As in NumPy, equal values get a range that reaches half a unit to each side, and no values get 0 to 1.
fn ups_range_of(extent: vec4u) -> UpsRange {
    if ups_less64(extent.zw, extent.xy) {
        return UpsRange(vec2u(), vec2u(), vec2u(), UPS_ONE);
    }
    var range = UpsRange(extent.xy, extent.zw, ups_double_of_ordinal(extent.xy), ups_double_of_ordinal(extent.zw));
    // The two zeros are equal, although their ordinals differ.
    if all(range.least == range.greatest) | ups_is_zero((range.low | range.high) & ~UPS_SIGN) {
        range.low = ups_add(range.low, UPS_HALF_UNIT | UPS_SIGN);
        range.high = ups_add(range.high, UPS_HALF_UNIT);
    }
    return range;
}

fn ups_largest_field(range: UpsRange) -> u32 {
    return max(ups_field(range.low), ups_field(range.high));
}

// Returns `low + (high - low) * edge / bins` as an f64.
fn ups_even_edge(range: UpsRange, edge: u32) -> vec2u {
    // A huge range is scaled down by 2^40 meanwhile, so that neither its width nor the product overflows.
    let scale = UPS_UNIT * select(0u, 40u, ups_largest_field(range) > UPS_TOP_FIELD - 40u);
    let low = ups_mul(range.low, UPS_ONE - scale);
    let width = ups_add(ups_mul(range.high, UPS_ONE - scale), low ^ UPS_SIGN);
    let offset = ups_divide(ups_mul(width, ups_double_of(vec2(edge, 0u), 0, false)), ups_params.bins);
    let inner = ups_mul(ups_add(low, offset), UPS_ONE + scale);
    return select(select(inner, range.low, edge == 0u), range.high, edge == ups_params.bins);
}

// Returns the least integer that reaches this edge, in exact arithmetic.
fn ups_integer_edge(range: UpsRange, edge: u32) -> vec2u {
    let step = ups_divide64(ups_sub64(range.greatest, range.least), ups_params.bins, 0u);
    let rest = ups_divide64(ups_mul_words(step.z, edge), ups_params.bins, 0u);
    let offset = ups_add64(ups_mul64(step.xy, vec2(edge, 0u)), vec2(rest.x + u32(rest.z != 0u), 0u));
    return ups_add64(range.least, offset) ^ ups_params.sign_bit;
}

// ---- The guess ----

// Step 3. The host measures how far each edge lies from its place, whereas this takes a bound for all of them.
fn ups_write_guess(range: UpsRange, at: u32) {
    // The width of the range, and how far an edge or a value may be misplaced, in the units of `ups_above_lowest`.
    var width = ups_integer_distance(range.least, range.greatest);
    var slack = 0.5;
    var is_trusted = true;
    var top_bin = ups_params.bins - 1u;
    if ups_params.is_float == 0u {
        // The table cannot hold the fractions that surround equal integers, so all its edges are that integer.
        top_bin = select(top_bin, ups_params.bins / 2u, all(range.least == range.greatest));
    } else if ups_params.edge_words == 2u {
        width = ups_double_distance(range.low, range.high, range.high);
        // An edge has been rounded four times, each time by at most 2^10 units.
        slack = 4096.0;
    } else {
        // Within these exponents, nothing that the guess computes overflows or is flushed to zero.
        let exact = ups_add(range.high, range.low ^ UPS_SIGN);
        is_trusted = (i32(ups_field(exact)) > UPS_BIAS - 80) & (i32(ups_largest_field(range)) < UPS_BIAS + 100);
        let largest = max(ups_single_of_double(range.low & ~UPS_SIGN), ups_single_of_double(range.high & ~UPS_SIGN));
        width = bitcast<f32>(ups_single_of_double(select(vec2u(), exact, is_trusted)));
        slack = 4.0 * (UPS_SINGLE_EPSILON * bitcast<f32>(largest) + UPS_LEAST_NORMAL_SINGLE);
    }
    var bins_per_unit = 0.0;
    if width > 0.0 {
        bins_per_unit = f32(ups_params.bins) / width;
    }
    let distance = 0.5 - slack * bins_per_unit - 16.0 * UPS_SINGLE_EPSILON * f32(ups_params.bins + 2u);
    ups_edges[at] = bitcast<u32>(bins_per_unit);
    ups_edges[at + 1u] = select(0u, bitcast<u32>(distance), is_trusted & (distance > 0.0));
    ups_edges[at + 2u] = top_bin;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_write_edges(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    var own = ups_no_extent();
    for (var at = ups_thread; at < ups_params.extent_count; at += UPS_THREADS) {
        own = ups_joined_extents(own, ups_extents[at]);
    }
    let range = ups_range_of(ups_workgroup_extent(own));
    let edge = (ups_params.first_workgroup + group.x) * UPS_THREADS + ups_thread;
    if edge > ups_params.bins {
        return;
    }

    var reported = ups_even_edge(range, edge);
    var compared = reported;
    if ups_params.is_float == 0u {
        compared = ups_integer_edge(range, edge);
    } else if ups_params.edge_words == 1u {
        compared.x = ups_single_of_double(reported);
        reported = ups_double_of_single(compared.x);
    }
    let at = ups_params.edges_at + edge * ups_params.edge_words;
    ups_edges[at] = compared.x;
    if ups_params.edge_words == 2u {
        ups_edges[at + 1u] = compared.y;
    }
    if ups_params.output_edges_at != UPS_NONE {
        ups_output_edges[ups_params.output_edges_at + 2u * edge] = reported.x;
        ups_output_edges[ups_params.output_edges_at + 2u * edge + 1u] = reported.y;
    }
    if edge == ups_params.bins {
        ups_write_guess(range, at + ups_params.edge_words);
    }
}
