// Rounds each sum of `amount/fixed.wgsl` to a float, and adds that to its count.

#needs UPS_THREADS
#import core/arithmetic/float
#import histogram/weights

@group(0) @binding(2) var<storage, read> ups_sums: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> ups_counts: array<u32>;

fn ups_rounded_sum(cell: u32) -> vec2u {
    let sum = ups_sums[cell];
    if ups_peak_field(cell) == UPS_TOP_FIELD {
        let is_nan = ups_is_nan(vec2(ups_peaks[cell], 0u)) || all(sum != vec2u());
        return select(select(UPS_GREATEST, UPS_LEAST, sum.x == 0u), UPS_NAN, is_nan);
    }
    let is_negative = sum.y >= 0x80000000u;
    let size = select(sum, ups_sub64(vec2u(), sum), is_negative);
    let exponent = i32(ups_peak_field(cell) + 63u - UPS_FRACTION) - i32(ups_params.spare_bits);
    return ups_round(UpsUnpacked(size, exponent)) | select(vec2u(), UPS_SIGN, is_negative);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_round_sums(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let cell = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if cell < ups_params.cells && ups_peaks[cell] != 0u {
        let at = ups_params.counts_at + cell;
        ups_counts[at] = ups_add(vec2(ups_counts[at], 0u), ups_rounded_sum(cell)).x;
    }
}
