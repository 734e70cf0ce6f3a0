// Each value of the highest digit that varies is a window, if that was the only digit to be swept.

#import radix_sort/work

fn ups_windows() -> u32 {
    return UPS_RADIX;
}

fn ups_window_at(value: u32) -> UpsSpan {
    let work = ups_work_of(0u);
    if !work.leaves_buckets {
        return UpsSpan();
    }
    let digit = firstLeadingBit(work.digits);
    let first = atomicLoad(&ups_state[ups_start_at(0u, digit, value)]);
    let next = atomicLoad(&ups_state[ups_start_at(0u, digit, (value + 1u) % UPS_RADIX)]);
    return ups_between(first, select(next, UPS_NONE, value + 1u == UPS_RADIX), ups_count());
}
