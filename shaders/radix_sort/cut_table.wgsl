// Where the windows of `finish.wgsl` start, and which of them it leaves to `long_window.wgsl`. A sweep has no
// binding left, so both lie in the buffer of the statuses:
//
//   | the statuses, and after the sweeps the windows that are left | how many are left | the cuts |

#import radix_sort/digit
#import device/status

fn ups_left_count_at() -> u32 {
    return ups_params.tiles * UPS_RADIX;
}

fn ups_cut_at(window: u32) -> u32 {
    return atomicLoad(&ups_status[ups_left_count_at() + 1u + window]);
}

// Setting the first cut also empties the list of the windows that are left.
fn ups_set_cut(window: u32, cut: u32) {
    atomicStore(&ups_status[ups_left_count_at() + 1u + window], cut);
    if window == 0u {
        atomicStore(&ups_status[ups_left_count_at()], 0u);
    }
}

fn ups_leave_window(window: u32) {
    let nth = atomicAdd(&ups_status[ups_left_count_at()], 1u);
    atomicStore(&ups_status[min(nth, ups_left_count_at() - 1u)], window);
}

fn ups_left_windows() -> u32 {
    return atomicLoad(&ups_status[ups_left_count_at()]);
}

fn ups_left_window(nth: u32) -> u32 {
    return atomicLoad(&ups_status[nth]);
}
