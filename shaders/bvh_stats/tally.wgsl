// Sums that do not depend on the order of their terms, and so have the same bits on every run.
//
// A sum is a row of digits that are 16 bits apart but never carry into each other: 32 bits wide in
// a workgroup, which sees fewer than 2^16 terms, and 64 in the report. A count has two digits, and
// a sum of areas enough for any exponent.

#needs UPS_DIGITS, UPS_AREA_BIAS, UPS_SUM_*, UPS_FAULT_*
#import bvh_stats/real
#import bvh_stats/tree

var<workgroup> ups_sum_digits: array<atomic<u32>, UPS_DIGITS>;

fn ups_tally(digit: u32, value: u32) {
    atomicAdd(&ups_sum_digits[digit], value & 0xffffu);
    if value > 0xffffu {
        atomicAdd(&ups_sum_digits[digit + 1u], value >> 16u);
    }
}

fn ups_tally_area(sum: u32, area: UpsReal) {
    if area.fraction == 0.0 {
        return;
    }
    let significand = ups_significand(area);
    let position = u32(area.exponent - 24 + i32(UPS_AREA_BIAS));
    let digit = sum + position / 16u;
    let shift = position % 16u;
    atomicAdd(&ups_sum_digits[digit], (significand << shift) & 0xffffu);
    ups_tally(digit + 1u, significand >> (16u - shift));
}

// The first offender is the one in the lowest block, kept inverted so that it starts out as zero.
fn ups_fault(kind: u32, block: u32) {
    ups_tally(UPS_SUM_FAULTS + 2u * kind, 1u);
    let first = ups_params.report_at + UPS_REPORT_OFFENDERS + kind;
    if atomicLoad(&ups_report[first]) < ~block {
        atomicMax(&ups_report[first], ~block);
    }
}

// Each thread clears the digit of its number, if there is one, before the first tally.
fn ups_clear_digit(digit: u32) {
    if digit < UPS_DIGITS {
        atomicStore(&ups_sum_digits[digit], 0u);
    }
}

// And after the last, it adds that digit to the report's.
fn ups_publish_digit(digit: u32) {
    if digit >= UPS_DIGITS {
        return;
    }
    let value = atomicLoad(&ups_sum_digits[digit]);
    let low = ups_params.report_at + UPS_REPORT_DIGITS + 2u * digit;
    if value != 0u && atomicAdd(&ups_report[low], value) > ~value {
        atomicAdd(&ups_report[low + 1u], 1u);
    }
}
