//! The two numbers with which the kernel guesses an even bin, and decides whether to trust its guess. Both depend on
//! the table of edges, which has at least two.

use std::ops::Range;

use upsweep_kernels::internal::Format;

/// Returns the inverse of the width of a bin, in the units of the kernel's `ups_above_lowest`.
pub(crate) fn bins_per_unit(format: Format, table: &[u64], range: &Range<f64>, bins: u32) -> f32 {
    let width = match format == Format::of::<f64>() {
        true => above_lowest(format, table, table.len() - 1),
        false => range.end - range.start,
    };
    (f64::from(bins) / width) as f32
}

/// Returns how near to the middle of an even bin the kernel's `ups_place_among_bins` must come, for the value to be in
/// that bin on every device. The distance is half a bin less all possible errors, or 0 if no guess can be trusted.
pub(crate) fn sure_distance(format: Format, table: &[u64], bins_per_unit: f32) -> f32 {
    // The bounds below do not hold if the device flushes the scale to zero.
    if !bins_per_unit.is_normal() {
        return 0.0;
    }
    let scale = f64::from(bins_per_unit);
    // The table's edges are rounded, and so do not lie exactly at whole places.
    let misplacement = |at: usize| (above_lowest(format, table, at) * scale - at as f64).abs();
    let misplaced = (0..table.len()).map(misplacement).fold(0.0, f64::max);
    // Each operation may round in either direction, and so be off by one unit in its last place.
    let (epsilon, places) = (f64::from(f32::EPSILON), table.len() as f64 + 1.0);
    let error = match (format.is_float(), format.words()) {
        (true, 1) => {
            let [lowest, highest] = [table[0], table[table.len() - 1]].map(|it| single(it).abs());
            // The difference of two such large floats may overflow.
            if lowest.max(highest) > f64::from(f32::MAX / 2.0) {
                return 0.0;
            }
            // A compiler may multiply before it subtracts, and a device may flush the operands and their difference.
            epsilon * 2.0 * (places + lowest * scale) + 3.0 * f64::from(f32::MIN_POSITIVE) * scale
        }
        // A value just below an edge may have the same fixed point as the edge.
        (true, _) => epsilon * 6.0 * places + scale,
        // The middle of an integer's unit is half a unit away from any edge, which makes up for that much error.
        (false, 1) => epsilon * 4.0 * places - 0.5 * scale,
        (false, _) => epsilon * 6.0 * places - 0.5 * scale,
    };
    // Beyond 2^22 bins an `f32` cannot hold the middle of every bin.
    let distance = 0.5 - misplaced - error - epsilon;
    if distance > 0.0 && table.len() <= 1 << 22 { distance as f32 } else { 0.0 }
}

/// Returns how far edge number `at` lies above the first, in the units of the kernel's `ups_above_lowest`.
fn above_lowest(format: Format, table: &[u64], at: usize) -> f64 {
    match (format.is_float(), format.words()) {
        (true, 1) => single(table[at]) - single(table[0]),
        (true, _) => {
            let top_field = field(table[0]).max(field(table[table.len() - 1]));
            (fixed_point(table[at], top_field) - fixed_point(table[0], top_field)) as f64
        }
        (false, _) => table[at].wrapping_sub(table[0]) as f64,
    }
}

fn single(bits: u64) -> f64 {
    f32::from_bits(bits as u32).into()
}

/// Returns the exponent field of the `f64` with these bits, or 1 for a subnormal.
fn field(bits: u64) -> u32 {
    ((bits >> 52) as u32 & 0x7ff).max(1)
}

/// Converts the `f64` with these bits as `ups_fixed_point` in `fixed_point.wgsl` does.
fn fixed_point(bits: u64, top_field: u32) -> i64 {
    let value = f64::from_bits(bits);
    let significand = bits & ((1 << 52) - 1) | u64::from(value.is_normal()) << 52;
    let magnitude = (significand << 9).unbounded_shr(top_field - field(bits)) as i64;
    if value < 0.0 { -magnitude } else { magnitude }
}
