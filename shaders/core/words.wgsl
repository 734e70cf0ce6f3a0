// Arithmetic on indices and on bits.

const UPS_NONE = 0xffffffffu;

// A run of elements.
struct UpsSpan {
    first: u32,
    len: u32,
}

// At most `most` of the elements that follow the first `skipped`.
fn ups_part(span: UpsSpan, skipped: u32, most: u32) -> UpsSpan {
    let within = min(skipped, span.len);
    return UpsSpan(span.first + within, min(most, span.len - within));
}

// From `first` up to `end`, but within the first `count` elements whatever those two are.
fn ups_between(first: u32, end: u32, count: u32) -> UpsSpan {
    let live_end = min(end, count);
    return UpsSpan(min(first, live_end), live_end - min(first, live_end));
}

// Does not overflow, unlike (a + b - 1) / b.
fn ups_div_ceil(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}

fn ups_low_bits(bits: u32) -> u32 {
    return select(~0u, (1u << (bits % 32u)) - 1u, bits < 32u);
}

// Indirect dispatch arguments, folded as `upsweep_slicing::fold` does.
fn ups_folded_grid(workgroups: u32, max_workgroups: u32) -> vec3u {
    let rows = max(ups_div_ceil(workgroups, max_workgroups), 1u);
    return vec3(ups_div_ceil(workgroups, rows), rows, 1u);
}
