// The last step of a histogram with float weights, which `weights.wgsl` explains. One thread for each cell rounds
// the cell's fixed-point sum to an f32, and adds that to the caller's count. It takes the parameters of
// `RoundParams`.

#needs UPS_THREADS
#import core/arithmetic/float
#import histogram/weights

// The 64-bit sum of each cell.
@group(0) @binding(2) var<storage, read> ups_sums: array<vec2u>;
// The caller's counts, as the bits of floats.
@group(0) @binding(3) var<storage, read_write> ups_counts: array<u32>;

// Returns the bits of the f32 that is nearest to the cell's sum.
fn ups_rounded_sum(cell: u32) -> vec2u {
    let sum = ups_sums[cell];
    // With a peak that is not finite, the two words count the weights of +inf and of -inf. Both together give NaN.
    if ups_peak_field(cell) == UPS_TOP_FIELD {
        let is_nan = ups_is_nan(vec2(ups_peaks[cell], 0u)) || all(sum != vec2u());
        return select(select(UPS_GREATEST, UPS_LEAST, sum.x == 0u), UPS_NAN, is_nan);
    }
    let is_negative = sum.y >= 0x80000000u;
    let magnitude = select(sum, ups_sub64(vec2u(), sum), is_negative);
    let exponent = i32(ups_peak_field(cell) + 63u - UPS_FRACTION) - i32(ups_params.spare_bits);
    return ups_round(UpsUnpacked(magnitude, exponent)) | select(vec2u(), UPS_SIGN, is_negative);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_round_sums(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let cell = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    // A cell without a peak had no weights but zeros, and its count stays as it is.
    if cell < ups_params.cells && ups_peaks[cell] != 0u {
        let at = ups_params.counts_at + cell;
        ups_counts[at] = ups_add(vec2(ups_counts[at], 0u), ups_rounded_sum(cell)).x;
    }
}
