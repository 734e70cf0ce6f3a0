// The segments that a caller marks. It takes the parameters of `Bounds`.

#import core/words

@group(0) @binding(6) var<storage, read> ups_starts: array<u32>;
// Not bound when each end follows its start.
@group(0) @binding(10) var<storage, read> ups_ends: array<u32>;

fn ups_segment_end(at: u32) -> u32 {
    if ups_params.ends_at == UPS_NONE {
        return ups_starts[ups_params.starts_at + at + 1u];
    }
    return ups_ends[ups_params.ends_at + at];
}

fn ups_segment(index: u32, count: u32) -> UpsSpan {
    let at = index * ups_params.bound_stride;
    return ups_between(ups_starts[ups_params.starts_at + at], ups_segment_end(at), count);
}
