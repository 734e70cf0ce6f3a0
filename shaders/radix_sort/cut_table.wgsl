// Where the windows of `finish.wgsl` start. They follow the statuses, since a sweep has no binding left.

#import radix_sort/digit
#import device/status

// Set in a window's cut if `finish.wgsl` has left it to `long_window.wgsl`.
const UPS_IS_LEFT = 1u << 31u;

fn ups_cut_at(window: u32) -> u32 {
    return atomicLoad(&ups_status[ups_params.tiles * UPS_RADIX + window]) % UPS_IS_LEFT;
}

fn ups_set_cut(window: u32, cut: u32) {
    atomicStore(&ups_status[ups_params.tiles * UPS_RADIX + window], cut);
}

fn ups_leave_window(window: u32) {
    atomicOr(&ups_status[ups_params.tiles * UPS_RADIX + window], UPS_IS_LEFT);
}

fn ups_is_window_left(window: u32) -> bool {
    return atomicLoad(&ups_status[ups_params.tiles * UPS_RADIX + window]) >= UPS_IS_LEFT;
}
