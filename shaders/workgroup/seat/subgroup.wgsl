// Numbers the threads subgroup by subgroup, since no spec maps lanes to local_invocation_index.
// Workgroups are one-dimensional and a multiple of the largest subgroup size, so that every subgroup
// is full.
//
// A driver that breaks that may give two threads one number, and so a wrong result. But every number
// stays in its range and there is still one leader, which is what keeps the accesses in bounds.

#needs UPS_THREADS, UPS_MIN_LANES, UPS_MAX_LANES, ups_thread, ups_is_leader
#import workgroup/lanes/*

var<private> ups_subgroup: u32;
var<private> ups_lane: u32;
var<private> ups_lanes: u32;

fn ups_enter(builtins: UpsBuiltins) {
    let seat = ups_take_seat(builtins);
    // A constant where the hardware has only one size, so that loops over lanes unroll. Elsewhere
    // the lanes are counted, because some drivers report one size and run another.
    ups_lanes = UPS_MIN_LANES;
    if UPS_MIN_LANES != UPS_MAX_LANES {
        ups_lanes = clamp(ups_count_lanes(), UPS_MIN_LANES, UPS_MAX_LANES);
    }
    // Wrapped, not clamped: with `min` a scan takes 15% longer on an H100.
    ups_subgroup = seat.x % (UPS_THREADS / UPS_MIN_LANES);
    ups_lane = seat.y & (ups_lanes - 1u);
    ups_thread = (ups_subgroup * ups_lanes + ups_lane) % UPS_THREADS;
    // The last, with which a short sort takes 5% less on an H100 than with the first.
    ups_is_leader = builtins.invocation == UPS_THREADS - 1u;
}
