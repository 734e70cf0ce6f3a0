// The sums in the report: counts, areas and faults. They are added as integers, so they do not depend on the order
// of the threads and have the same bits on every run.
//
// A sum is a row of digits, where digit i has the weight 2^(16 i). A term is split into pieces of 16 bits, and each
// piece is added to its digit atomically. Digits are wider than 16 bits, so they never need to carry into each
// other: they have 32 bits in workgroup memory, where they get fewer than 2^16 terms, and 64 bits in the report. A
// count has two digits. A sum of areas is a fixed-point number with enough digits for any exponent.
//
// A kernel uses this file in three steps, with a barrier after each of the first two:
//
// 1. Every thread calls ups_clear_digit.
// 2. Threads call ups_tally, ups_tally_area and ups_fault.
// 3. Every thread calls ups_publish_digit.
//
// crates/bvh-stats/src/raw.rs defines the constants. UPS_DIGITS is the number of digits of all sums together,
// UPS_SUM_* is each sum's first digit, and an area's first digit has the weight 2^-UPS_AREA_BIAS.

#needs UPS_DIGITS, UPS_AREA_BIAS, UPS_SUM_*, UPS_FAULT_*
#import bvh_stats/real
#import bvh_stats/tree

var<workgroup> ups_sum_digits: array<atomic<u32>, UPS_DIGITS>;

// Adds `value` to the count whose first digit is `digit`.
fn ups_tally(digit: u32, value: u32) {
    atomicAdd(&ups_sum_digits[digit], value & 0xffffu);
    if value > 0xffffu {
        atomicAdd(&ups_sum_digits[digit + 1u], value >> 16u);
    }
}

// Adds `area` to the sum of areas whose first digit is `sum`. The 24-bit significand spans up to three digits.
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

// Counts a fault, and keeps the lowest `block` at which this kind occurs. The report holds that number inverted and
// takes the maximum, so that a zeroed report needs no other initial value.
fn ups_fault(kind: u32, block: u32) {
    ups_tally(UPS_SUM_FAULTS + 2u * kind, 1u);
    let first = ups_params.report_at + UPS_REPORT_OFFENDERS + kind;
    if atomicLoad(&ups_report[first]) < ~block {
        atomicMax(&ups_report[first], ~block);
    }
}

// Clears one digit of the workgroup's sums. Each thread passes its own index, which may be past the last digit.
fn ups_clear_digit(digit: u32) {
    if digit < UPS_DIGITS {
        atomicStore(&ups_sum_digits[digit], 0u);
    }
}

// Adds one digit of the workgroup's sums to the report's 64-bit digit. Each thread passes its own index.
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
