// Reads the start and the end of a segment. Callers mark segments in three ways, all of which come down to this file:
// offsets, where each segment ends at the next one's start; pairs of a start and an end; and two separate arrays.
//
// Parameters, from `Bounds` in Rust:
// - `starts_at`: the index of the first start in `ups_starts`.
// - `ends_at`: the index of the first end in `ups_ends`, or UPS_NONE if each end is the word after its start.
// - `bound_stride`: the distance in words from one segment's start to the next one's.

#import core/words

@group(0) @binding(6) var<storage, read> ups_starts: array<u32>;
// Only a placeholder if `ends_at` is UPS_NONE.
@group(0) @binding(10) var<storage, read> ups_ends: array<u32>;

// The end of the segment whose start is `at` words after the first start.
fn ups_segment_end(at: u32) -> u32 {
    if ups_params.ends_at == UPS_NONE {
        return ups_starts[ups_params.starts_at + at + 1u];
    }
    return ups_ends[ups_params.ends_at + at];
}

// The elements of segment number `index`, cut to the first `count`. The span is valid whatever the caller's buffers
// hold.
fn ups_segment(index: u32, count: u32) -> UpsSpan {
    let at = index * ups_params.bound_stride;
    return ups_between(ups_starts[ups_params.starts_at + at], ups_segment_end(at), count);
}
