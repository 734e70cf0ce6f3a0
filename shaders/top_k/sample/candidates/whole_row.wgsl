// The candidates of `long_rows.wgsl` when one workgroup does all the work. They are all the row's tokens, and the first
// histogram is that of their first digit.

#import top_k/sample/select

fn ups_tile_ordinals(tile: UpsSpan) -> array<vec2u, UPS_ITEMS> {
    return ups_load_tokens(tile);
}

fn ups_row_range(row: u32, live: u32) -> vec2u {
    return ups_range_of_candidates(UpsSpan(0u, live));
}

fn ups_sum_first_histogram(row: u32, live: u32) {
    ups_sum_by_digit(UpsSpan(0u, live), vec2u(), UPS_BITS);
}

fn ups_find_cut(row: u32, live: u32, first: UpsDigitScan, distance: vec2u) -> UpsCut {
    let partial = ups_narrow_cut(UpsCut(vec2u(), distance), UPS_BITS, first);
    return ups_finish_cut(UpsSpan(0u, live), partial, ups_digit_start(UPS_BITS));
}

fn ups_kept_masses(row: u32, live: u32, top_k: u32) -> array<vec2u, 2> {
    return ups_workgroup_masses(ups_own_kept_masses(UpsSpan(0u, live), top_k));
}

fn ups_ties_around(row: u32, draw: UpsDraw, tie: UpsTie) -> UpsTie {
    return tie;
}
