// A probe that tests whether subgroups work on this device. Every thread records the result of each subgroup operation
// that the kernels use, and the host checks that the records fit full subgroups of one size.

#needs UPS_THREADS
#needs UPS_SEED  // Varies the votes, and so the source, which keeps a driver from reusing a cached kernel.
#import workgroup/lanes/*

// What one thread saw. The host reads it with a struct of the same layout.
struct UpsObservation {
    // The thread's subgroup and lane, and the number of lanes that it counted.
    ids: vec2u,
    lanes: u32,
    // The thread's own pseudo-random bit, and the ballot of those bits.
    vote: u32,
    ballot: vec4u,
    // The results of two shuffles: the invocation index of the previous lane, and that of the lane at the same distance
    // from the other end of the subgroup.
    earlier: u32,
    mirrored: u32,
}

@group(0) @binding(2) var<storage, read_write> ups_results: array<UpsObservation>;

@compute @workgroup_size(UPS_THREADS)
fn ups_probe_subgroups(builtins: UpsBuiltins) {
    let ids = ups_subgroup_and_lane(builtins);
    let lanes = ups_count_lanes();
    let vote = ((builtins.invocation + UPS_SEED) * 0x9e3779b1u) >> 31u;
    let ballot = ups_ballot(vote != 0u);
    let earlier = ups_subgroup_shuffle_up(builtins.invocation, 1u);
    let mirrored = ups_subgroup_shuffle(builtins.invocation, lanes - 1u - ids.y);
    ups_results[builtins.invocation] = UpsObservation(ids, lanes, vote, ballot, earlier, mirrored);
}
