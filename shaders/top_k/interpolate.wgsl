// The last step of quantiles that lie between two keys, with one thread for each result. The earlier steps have found,
// for each quantile, the key at the rank `floor(fraction * (n - 1))` and the key after it. `level.wgsl` has the
// overview.
//
// The thread computes in emulated f64, in the same steps as NumPy, so that infinities give what they give there. One
// kernel serves every type of key, because the results are few. It takes the parameters of `Lines` and
// `InterpolationParams`.

#needs UPS_THREADS
#import core/arithmetic/float
#import core/count
#import core/half
#import core/lines

// The values of the parameter `method`: those of Rust's `QuantileMethod`, and then NumPy's `median`.
const UPS_HIGHER = 1u;
const UPS_NEAREST = 2u;
const UPS_MIDPOINT = 3u;
const UPS_MEAN_OF_MIDDLE = 5u;
const UPS_HALF_WEIGHT = UPS_ONE - UPS_UNIT;

// The two keys around each quantile, as a tensor of `[outer, 2 * slots, inner]`.
@group(0) @binding(2) var<storage, read> ups_neighbours: array<u32>;
// For each slot, its fraction as an f64.
@group(0) @binding(3) var<storage, read> ups_fractions: array<u32>;
// The caller's output, of `[outer, slots, slot_stride]`. Narrow results share words.
@group(0) @binding(5) var<storage, read_write> ups_results: array<atomic<u32>>;

// Returns the bits of a key, zero-extended.
fn ups_neighbour(cell: u32) -> vec2u {
    let bits = ups_params.key_bits;
    if bits == 64u {
        let at = ups_params.neighbours_at + 2u * cell;
        return vec2(ups_neighbours[at], ups_neighbours[at + 1u]);
    }
    let word = ups_neighbours[ups_params.neighbours_at + cell / (32u / bits)];
    return vec2((word >> (cell % (32u / bits) * bits)) & ups_low_bits(bits), 0u);
}

fn ups_store_quantile(cell: u32, value: vec2u) {
    let bits = ups_params.result_bits;
    if bits == 64u {
        atomicStore(&ups_results[ups_params.results_at + 2u * cell], value.x);
        atomicStore(&ups_results[ups_params.results_at + 2u * cell + 1u], value.y);
    } else {
        let at = ups_params.results_at + cell / (32u / bits);
        let shift = cell % (32u / bits) * bits;
        atomicAnd(&ups_results[at], ~(ups_low_bits(bits) << shift));
        atomicOr(&ups_results[at], value.x << shift);
    }
}

// ---- Conversions ----

// Returns the f64 that is nearest to `whole * 2^power`.
fn ups_scaled_f64(whole: vec2u, power: i32) -> vec2u {
    return ups_round(UpsUnpacked(whole, UPS_BIAS + 63 + power));
}

// Returns the highest value of the exponent field of float keys that have at most 32 bits.
fn ups_top_key_field() -> u32 {
    return ups_low_bits(ups_params.key_bits - 1u - ups_params.key_fraction);
}

fn ups_is_negative_key(key: vec2u) -> bool {
    return ups_params.key_has_sign != 0u && !ups_is_zero(ups_shr64(key, ups_params.key_bits - 1u));
}

// Returns an integer key as a 64-bit integer.
fn ups_extended_key(key: vec2u) -> vec2u {
    return key | select(vec2u(), ups_shl64(UPS_MASK, ups_params.key_bits), ups_is_negative_key(key));
}

fn ups_key_as_f64(key: vec2u) -> vec2u {
    let fraction = ups_params.key_fraction;
    let sign = select(vec2u(), UPS_SIGN, ups_is_negative_key(key));
    if fraction == UPS_FRACTION {
        return key;
    }
    var whole = select(key, ups_sub64(vec2u(), ups_extended_key(key)), ups_is_negative_key(key));
    var power = 0;
    if fraction > 0u {
        let field = (key.x >> fraction) & ups_top_key_field();
        let low = key.x & ups_low_bits(fraction);
        if field == ups_top_key_field() {
            return select(UPS_NAN, UPS_INFINITY | sign, low == 0u);
        }
        whole = vec2(low | (min(field, 1u) << fraction), 0u);
        power = i32(max(field, 1u)) - i32(ups_top_key_field() / 2u + fraction);
    }
    return ups_scaled_f64(whole, power) | sign;
}

// Rounds an f64 to the type of the results. A finite one must lie within that type's range.
fn ups_f64_as_result(value: vec2u) -> vec2u {
    if ups_params.result_bits == 64u {
        return value;
    }
    let fraction = ups_params.key_fraction;
    let sign = u32(ups_is_negative(value)) << (ups_params.key_bits - 1u);
    if ups_field(value) == UPS_TOP_FIELD {
        return vec2(sign | (ups_top_key_field() << fraction) | (u32(ups_is_nan(value)) << (fraction - 1u)), 0u);
    }
    let number = ups_normalize(ups_unpack_float(value));
    let field = number.exponent - UPS_BIAS + i32(ups_top_key_field() / 2u);
    // Two more bits are kept for the rounding. The significand's leading one adds 1 to the exponent field.
    let kept = ups_shr_sticky(number.significand, 61u - fraction + u32(max(1 - field, 0))).x;
    return vec2(sign | ((u32(max(field - 1, 0)) << fraction) + ups_shr_rounded(kept, 2u)), 0u);
}

// ---- The methods ----

fn ups_subtract(a: vec2u, b: vec2u) -> vec2u {
    return ups_add(a, b ^ UPS_SIGN);
}

// Returns the quantile that lies `weight` of the way from the key `below`, which has this `rank`, to the key `above`.
fn ups_between_keys(below: vec2u, above: vec2u, rank: u32, weight: vec2u) -> vec2u {
    let method = ups_params.method;
    let is_whole = ups_is_zero(weight);
    if method == UPS_HIGHER {
        return select(above, below, is_whole);
    }
    if method == UPS_NEAREST {
        // A tie goes to the even rank.
        return select(below, above, ups_less64(UPS_HALF_WEIGHT, ups_add64(weight, vec2(rank & 1u, 0u))));
    }
    let a = ups_key_as_f64(below);
    let b = ups_key_as_f64(above);
    if method == UPS_MEAN_OF_MIDDLE {
        return ups_f64_as_result(select(ups_mul(ups_add(a, b), UPS_HALF_WEIGHT), a, is_whole));
    }
    // The difference of two integers is taken exactly, and only then rounded.
    let of_integers = ups_scaled_f64(ups_sub64(ups_extended_key(above), ups_extended_key(below)), 0);
    let difference = select(ups_subtract(b, a), of_integers, ups_params.key_fraction == 0u);
    // The step starts from the nearer key.
    let t = select(weight, UPS_HALF_WEIGHT, method == UPS_MIDPOINT && !is_whole);
    let is_near_a = ups_less64(t, UPS_HALF_WEIGHT);
    let step = ups_mul(difference, select(ups_subtract(t, UPS_ONE), t, is_near_a));
    return ups_f64_as_result(ups_add(select(b, a, is_near_a), step));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_interpolate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Threads are numbered as the cells of an `[outer, slots, inner]` tensor, so that neighbours write neighbours.
    let index = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let matrix_row = index / ups_inner();
    let column = index % ups_inner();
    if matrix_row / ups_params.slots >= ups_params.outer {
        return;
    }
    let live = ups_live_length(matrix_row / ups_params.slots * ups_inner() + column, ups_count());
    if live == 0u {
        return;
    }
    let at = ups_params.fractions_at + 2u * (matrix_row % ups_params.slots);
    let place = ups_mul(vec2(ups_fractions[at], ups_fractions[at + 1u]), ups_scaled_f64(vec2(live - 1u, 0u), 0));
    let unpacked = ups_unpack_float(place);
    let rank = ups_shr64(unpacked.significand, u32(UPS_BIAS + 63 - unpacked.exponent));
    let weight = ups_subtract(place, ups_scaled_f64(rank, 0));
    let first = 2u * matrix_row * ups_inner() + column;
    let quantile = ups_between_keys(ups_neighbour(first), ups_neighbour(first + ups_inner()), rank.x, weight);
    ups_store_quantile(matrix_row * ups_params.slot_stride + column, quantile);
}
