// The windows lie between the cuts of `cut.wgsl`.

#import radix_sort/route/chosen

@group(0) @binding(14) var<storage, read_write> ups_cuts: array<u32>;

// At most, and uniform.
fn ups_windows() -> u32 {
    return ups_choice.windows;
}

fn ups_window_at(index: u32) -> UpsSpan {
    let next = ups_cuts[min(index + 1u, ups_windows() - 1u)];
    return ups_between(ups_cuts[index], select(next, UPS_NONE, index + 1u == ups_windows()), ups_choice.count);
}
