// The windows of the values of one digit.

#import radix_sort/cut_table

fn ups_windows() -> u32 {
    return UPS_RADIX;
}

fn ups_window_at(value: u32) -> UpsSpan {
    return ups_between(ups_cut_at(value), ups_cut_at(value + 1u), ups_count());
}

// The histogram has found that every window fits a tile.
const UPS_LONG_WINDOW_WORDS = 0u;

fn ups_sort_long_window(window: UpsSpan) {}
