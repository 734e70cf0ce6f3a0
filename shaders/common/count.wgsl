// The number of live elements. Needs `count_at` and `count_limit` in the parameters.

const UPS_NONE = 0xffffffffu;

@group(0) @binding(1) var<storage, read> ups_count_word: array<u32>;

// WGSL does not see the result as uniform once the count shares a buffer with an output: pass it
// through workgroupUniformLoad before it guards a barrier.
fn ups_count() -> u32 {
    if ups_params.count_at == UPS_NONE {
        return ups_params.count_limit;
    }
    return min(ups_count_word[ups_params.count_at], ups_params.count_limit);
}

// Does not overflow, unlike (a + b - 1) / b.
fn ups_div_ceil(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}

// Indirect dispatch arguments, folded as `upsweep_slicing::fold` does.
fn ups_folded_grid(workgroups: u32, max_workgroups: u32) -> vec3u {
    let rows = max(ups_div_ceil(workgroups, max_workgroups), 1u);
    return vec3(ups_div_ceil(workgroups, rows), rows, 1u);
}
