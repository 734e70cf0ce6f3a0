// Numbers the threads of a workgroup. Every collective builds on this file.
//
// An entry point takes an argument `builtins: UpsBuiltins`, and calls `ups_enter(builtins)` before anything that needs
// a thread's number. From then on it uses `ups_thread` in place of `local_invocation_index`, which may differ from it.
//
// A *tile* is the part of the input that a workgroup holds at once, as an array of items in each thread's registers.
// As in CUB, it has one of two arrangements. With three threads and two items each, the tile's elements belong to:
//
//   element   0 1 2 3 4 5
//   striped   0 1 2 0 1 2      neighbouring threads hold neighbouring elements, so loads and stores coalesce
//   blocked   0 0 1 1 2 2      a thread holds consecutive elements, which it can scan by itself

// Whether the collectives call subgroup functions. `Variant::subgroups` in Rust turns that on, for the tuned path.
#choice subgroups: unused, used

#needs UPS_THREADS  // The size of the workgroup, which is one-dimensional.
#import core/words

// This thread's number, below UPS_THREADS.
var<private> ups_thread: u32;
// True in exactly one thread, which does what a workgroup must do only once. The leader need not be thread 0.
var<private> ups_is_leader: bool;

#if subgroups == unused
struct UpsBuiltins {
    @builtin(local_invocation_index) invocation: u32,
}

fn ups_enter(builtins: UpsBuiltins) {
    ups_thread = builtins.invocation;
    ups_is_leader = builtins.invocation == 0u;
}
#else
#needs UPS_MIN_LANES, UPS_MAX_LANES  // The smallest and the largest subgroup size that the device may run.
#needs UpsBuiltins                   // The file that Rust chooses from workgroup/lanes declares it.
#import workgroup/lanes/*

// This thread's subgroup, its lane in that subgroup, and the subgroup size.
var<private> ups_subgroup: u32;
var<private> ups_lane: u32;
var<private> ups_lanes: u32;

// Numbers the threads subgroup by subgroup, since no specification says how lanes map to `local_invocation_index`.
// UPS_THREADS is a multiple of the largest subgroup size, so every subgroup should be full.
//
// On a driver where they are not, two threads may get the same number, and the result is wrong. But every number still
// lies in its range and there is still exactly one leader, which keeps the kernels' memory accesses in bounds.
fn ups_enter(builtins: UpsBuiltins) {
    let ids = ups_subgroup_and_lane(builtins);
    // Where the hardware has only one subgroup size, this is a constant, and loops over lanes unroll. Elsewhere the
    // lanes are counted, because some drivers report one size and run another.
    ups_lanes = UPS_MIN_LANES;
    if UPS_MIN_LANES != UPS_MAX_LANES {
        ups_lanes = clamp(ups_count_lanes(), UPS_MIN_LANES, UPS_MAX_LANES);
    }
    // The numbers are wrapped into range, because clamping them with `min` makes a scan 15% slower on an H100.
    ups_subgroup = ids.x % (UPS_THREADS / UPS_MIN_LANES);
    ups_lane = ids.y & (ups_lanes - 1u);
    ups_thread = (ups_subgroup * ups_lanes + ups_lane) % UPS_THREADS;
    // The last invocation leads, because a short sort is then 5% faster on an H100 than with the first.
    ups_is_leader = builtins.invocation == UPS_THREADS - 1u;
}
#endif

// The position of this thread's i-th item in a striped tile.
fn ups_striped(i: u32) -> u32 {
    return i * UPS_THREADS + ups_thread;
}
