// Writes down what each subgroup call gives each thread, for the host to judge.

#needs UPS_THREADS, UPS_SEED
#import workgroup/lanes/*

struct UpsSighting {
    seat: vec2u,
    lanes: u32,
    vote: u32,
    ballot: vec4u,
    // The invocations that sit one lane earlier, and at the mirrored lane.
    earlier: u32,
    mirrored: u32,
}

@group(0) @binding(2) var<storage, read_write> ups_results: array<UpsSighting>;

@compute @workgroup_size(UPS_THREADS)
fn ups_probe_subgroups(builtins: UpsBuiltins) {
    let seat = ups_take_seat(builtins);
    let lanes = ups_count_lanes();
    let vote = ((builtins.invocation + UPS_SEED) * 0x9e3779b1u) >> 31u;
    let ballot = ups_ballot(vote != 0u);
    let earlier = ups_word_of_earlier_lane(builtins.invocation, 1u);
    let mirrored = ups_word_of_lane(builtins.invocation, lanes - 1u - seat.y);
    ups_results[builtins.invocation] = UpsSighting(seat, lanes, vote, ballot, earlier, mirrored);
}
