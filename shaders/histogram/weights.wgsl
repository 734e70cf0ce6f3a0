// What an element adds to its cell: 1, an integer weight, or a float weight.
//
// WebGPU has no float atomics, and a sum of floats would depend on their order. So float weights are added as
// integers, in three dispatches:
//
// 1. A pass with the amount `peak` finds each cell's *peak*, the largest magnitude among its weights.
// 2. A pass with the amount `fixed_point` scales each weight by its cell's peak, and adds it as a 64-bit
//    integer.
// 3. `round_sums.wgsl` rounds each sum to an f32, once.
//
// Each alternative declares:
//
//   ups_amount(index, cell)  the amount of the element at `index`, low word first
//   UPS_AMOUNT_WORDS         the words in a cell, 1 or 2
//   UPS_FINDS_PEAKS          whether a cell keeps the largest amount instead of the sum

#choice histogram_amount: one, integer, peak, fixed_point

#if histogram_amount != one

// One weight for each element of the input.
@group(0) @binding(5) var<storage, read> ups_weights: array<u32>;
// The bits of each cell's peak, once step 1 has found them.
@group(0) @binding(6) var<storage, read> ups_peaks: array<u32>;

fn ups_weight_at(index: u32) -> u32 {
    return ups_weights[ups_params.weights_at + index];
}

// Returns the exponent field of a cell's peak. A subnormal gives 1, since it has the scale of the least normal
// floats.
fn ups_peak_field(cell: u32) -> u32 {
    return max(ups_peaks[cell] >> 23u, 1u);
}

#endif

#if histogram_amount == one

const UPS_AMOUNT_WORDS = 1u;
const UPS_FINDS_PEAKS = false;

fn ups_amount(index: u32, cell: u32) -> vec2u {
    return vec2(1u, 0u);
}

#elif histogram_amount == integer

const UPS_AMOUNT_WORDS = 1u;
const UPS_FINDS_PEAKS = false;

fn ups_amount(index: u32, cell: u32) -> vec2u {
    return vec2(ups_weight_at(index), 0u);
}

#elif histogram_amount == peak

const UPS_AMOUNT_WORDS = 1u;
const UPS_FINDS_PEAKS = true;

fn ups_amount(index: u32, cell: u32) -> vec2u {
    // Without their signs, floats order as their bits do, with the NaNs above infinity.
    return vec2(ups_weight_at(index) & 0x7fffffffu, 0u);
}

#else

#import core/u64

const UPS_AMOUNT_WORDS = 2u;
const UPS_FINDS_PEAKS = false;

// Returns the weight in two's complement, in a unit that lies `spare_bits` bits below the last bit of the cell's
// peak. Bits below that unit are dropped.
fn ups_amount(index: u32, cell: u32) -> vec2u {
    let weight = ups_weight_at(index);
    let is_negative = weight >= 0x80000000u;
    let field = (weight >> 23u) & 0xffu;
    let peak_field = ups_peak_field(cell);
    // If the peak is infinite or NaN, the finite weights do not matter. The cell then counts the other weights
    // instead: the positive ones in its low word, and the negative ones in its high word.
    if peak_field == 0xffu {
        return select(vec2u(), vec2u(vec2(!is_negative, is_negative)), field == 0xffu);
    }
    let significand = vec2((weight & 0x7fffffu) | (min(field, 1u) << 23u), 0u);
    let magnitude = ups_shr64(ups_shl64(significand, ups_params.spare_bits), peak_field - max(field, 1u));
    return select(magnitude, ups_sub64(vec2u(), magnitude), is_negative);
}

#endif
