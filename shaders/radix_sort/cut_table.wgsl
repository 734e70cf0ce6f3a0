// Where the windows of `finish.wgsl` start. They follow the statuses, since a sweep has no binding left.

#import radix_sort/digit
#import device/status

fn ups_cut_at(window: u32) -> u32 {
    return atomicLoad(&ups_status[ups_params.tiles * UPS_RADIX + window]);
}

fn ups_set_cut(window: u32, cut: u32) {
    atomicStore(&ups_status[ups_params.tiles * UPS_RADIX + window], cut);
}
