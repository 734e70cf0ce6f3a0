// All that the kernels ask of subgroups. The whole workgroup makes each call together.

struct UpsBuiltins {
    @builtin(local_invocation_index) invocation: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
}

// This thread's subgroup and lane.
fn ups_take_seat(builtins: UpsBuiltins) -> vec2u {
    return vec2(builtins.subgroup, builtins.lane);
}

fn ups_count_lanes() -> u32 {
    return subgroupAdd(1u);
}

// The bits past the last lane may be anything.
fn ups_ballot(is_set: bool) -> vec4u {
    return subgroupBallot(is_set);
}

fn ups_word_of_lane(word: u32, lane: u32) -> u32 {
    return subgroupShuffle(word, lane);
}

// The first `distance` lanes get anything.
fn ups_word_of_earlier_lane(word: u32, distance: u32) -> u32 {
    return subgroupShuffleUp(word, distance);
}
