// Helpers for indices, ranges and bits, which nearly every kernel uses.

// Stands for "no index": for example, an operand that was not given, or a workgroup without a tile.
const UPS_NONE = 0xffffffffu;

// A range of `len` consecutive elements that starts at index `first`.
struct UpsSpan {
    first: u32,
    len: u32,
}

// The part of `span` that follows its first `skipped` elements, cut to at most `most`. The result may be empty.
fn ups_part(span: UpsSpan, skipped: u32, most: u32) -> UpsSpan {
    let within = min(skipped, span.len);
    return UpsSpan(span.first + within, min(most, span.len - within));
}

// The range from `first` up to `end`, cut to the first `count` elements. Any arguments give a valid span, which is
// empty if `end` is below `first`.
fn ups_between(first: u32, end: u32, count: u32) -> UpsSpan {
    let live_end = min(end, count);
    return UpsSpan(min(first, live_end), live_end - min(first, live_end));
}

// Divides and rounds up. Unlike (a + b - 1) / b, this cannot overflow.
fn ups_div_ceil(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}

// A mask of the lowest `bits` bits, which is all ones from 32 up.
fn ups_low_bits(bits: u32) -> u32 {
    return select(~0u, (1u << (bits % 32u)) - 1u, bits < 32u);
}

// The arguments of an indirect dispatch of at least `workgroups`, folded into rows of at most `max_workgroups`. This
// must match `upsweep_slicing::fold`.
fn ups_folded_grid(workgroups: u32, max_workgroups: u32) -> vec3u {
    let rows = max(ups_div_ceil(workgroups, max_workgroups), 1u);
    return vec3(ups_div_ceil(workgroups, rows), rows, 1u);
}
