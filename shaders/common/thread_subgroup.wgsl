// Numbers the threads of a workgroup subgroup by subgroup, since no spec maps lanes to
// local_invocation_index. An entry point calls ups_enter first. Workgroups are one-dimensional and
// a multiple of the largest subgroup size, so that every subgroup is full.

struct UpsBuiltins {
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
}

var<private> ups_thread: u32;
var<private> ups_subgroup: u32;
var<private> ups_lane: u32;
var<private> ups_lanes: u32;

fn ups_enter(builtins: UpsBuiltins) {
    // A constant where the device has only one size, so that loops over lanes unroll.
    ups_lanes = select(builtins.lanes, UPS_MIN_LANES, UPS_MIN_LANES == UPS_MAX_LANES);
    ups_subgroup = builtins.subgroup;
    ups_lane = builtins.lane;
    ups_thread = ups_subgroup * ups_lanes + ups_lane;
}
