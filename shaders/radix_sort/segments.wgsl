// The runs of elements that are each sorted alone.

#import core/words

override UPS_LAYOUT: u32 = 0u;
const UPS_WHOLE = 0u;
const UPS_ROWS = 1u;
const UPS_OFFSETS = 2u;

@group(0) @binding(6) var<storage, read> ups_offsets: array<u32>;

// Clamped, so that whatever the offsets hold the span lies within the live elements.
fn ups_segment(index: u32, count: u32) -> UpsSpan {
    let end = min(ups_offsets[ups_params.offsets_at + index + 1u], count);
    let first = min(ups_offsets[ups_params.offsets_at + index], end);
    return UpsSpan(first, end - first);
}

fn ups_row(index: u32, count: u32) -> UpsSpan {
    return ups_part(UpsSpan(0u, count), index * ups_params.row_length, ups_params.row_length);
}
