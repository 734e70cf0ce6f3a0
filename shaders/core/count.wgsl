// The *count*: how many of the input's elements are live. A caller gives it either as a number or as a `u32` on the
// GPU.
//
// Parameters:
// - `count_at`: the index of the count in `ups_count_word`, or UPS_NONE if the count is a number.
// - `count_limit`: the number, or else the capacity to which a count on the GPU is clamped.

#import core/words

@group(0) @binding(1) var<storage, read> ups_count_word: array<u32>;

// Returns the count. If it shares a buffer with an output, its binding becomes writable and WGSL no longer regards the
// result as uniform. So pass it through workgroup/broadcast.wgsl before it decides whether a barrier is reached.
fn ups_count() -> u32 {
    if ups_params.count_at == UPS_NONE {
        return ups_params.count_limit;
    }
    return min(ups_count_word[ups_params.count_at], ups_params.count_limit);
}
