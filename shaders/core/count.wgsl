// The number of live elements, from the parameter `count`.

#import core/words

@group(0) @binding(1) var<storage, read> ups_count_word: array<u32>;

// WGSL does not see the result as uniform once the count shares a buffer with an output: pass it
// through workgroupUniformLoad before it guards a barrier.
fn ups_count() -> u32 {
    if ups_params.count_at == UPS_NONE {
        return ups_params.count_limit;
    }
    return min(ups_count_word[ups_params.count_at], ups_params.count_limit);
}
