// The subgroup operations that the kernels use. No other file calls WGSL's subgroup functions, so that the tests can
// replace this one with stand_in.wgsl, which emulates any subgroup size. The emulation uses barriers, so the whole
// workgroup must make each of these calls together.

struct UpsBuiltins {
    @builtin(local_invocation_index) invocation: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
}

// Returns this thread's subgroup in x, and its lane within that subgroup in y.
fn ups_subgroup_and_lane(builtins: UpsBuiltins) -> vec2u {
    return vec2(builtins.subgroup, builtins.lane);
}

// Returns the number of lanes that really run, which may differ from the size that the driver reports.
fn ups_count_lanes() -> u32 {
    return subgroupAdd(1u);
}

// Returns a bit for each lane, which is that lane's `is_set`. The bits past the last lane may hold anything.
fn ups_ballot(is_set: bool) -> vec4u {
    return subgroupBallot(is_set);
}

// Returns the `word` of `lane`.
fn ups_subgroup_shuffle(word: u32, lane: u32) -> u32 {
    return subgroupShuffle(word, lane);
}

// Returns the `word` of the lane `distance` before this one. The first `distance` lanes may get anything.
fn ups_subgroup_shuffle_up(word: u32, distance: u32) -> u32 {
    return subgroupShuffleUp(word, distance);
}
