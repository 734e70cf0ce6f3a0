// The windows of a route that was chosen from a sample.

#import radix_sort/cut_table
#import radix_sort/route/chosen

// At most, and uniform.
fn ups_windows() -> u32 {
    return ups_choice.windows;
}

fn ups_window_at(index: u32) -> UpsSpan {
    let next = ups_cut_at(min(index + 1u, ups_windows() - 1u));
    return ups_between(ups_cut_at(index), select(next, UPS_NONE, index + 1u == ups_windows()), ups_choice.count);
}
