// The windows of the values of one digit. The histogram has found that each of them fits a tile.

#import radix_sort/cut_table

fn ups_windows() -> u32 {
    return UPS_RADIX;
}

fn ups_window_at(value: u32) -> UpsSpan {
    return ups_between(ups_cut_at(value), ups_cut_at(value + 1u), ups_count());
}
