// For tests: hardware.wgsl for subgroups of UPS_STAND_IN_LANES, through workgroup memory. It
// takes every liberty that a device may: threads are seated out of order, and what is unspecified is
// noise. With UPS_STAND_IN_IS_BROKEN, every answer is noise.

#needs UPS_THREADS, UPS_STAND_IN_LANES, UPS_STAND_IN_IS_BROKEN

struct UpsBuiltins {
    @builtin(local_invocation_index) invocation: u32,
}

var<workgroup> ups_offered: array<u32, UPS_THREADS>;
var<workgroup> ups_votes: array<atomic<u32>, 4u * UPS_THREADS / UPS_STAND_IN_LANES>;
var<private> ups_seat: vec2u;

fn ups_noise(seed: u32) -> u32 {
    let mixed = (seed + 977u * ups_seat.x + ups_seat.y + 1u) * 0x9e3779b1u;
    return mixed >> (mixed >> 27u);
}

fn ups_answer(word: u32) -> u32 {
    return select(word, ups_noise(word), UPS_STAND_IN_IS_BROKEN != 0u);
}

fn ups_take_seat(builtins: UpsBuiltins) -> vec2u {
    let subgroups = UPS_THREADS / UPS_STAND_IN_LANES;
    let turn = UPS_THREADS - 1u - builtins.invocation;
    ups_seat = vec2(turn % subgroups, turn / subgroups);
    return vec2(ups_answer(ups_seat.x), ups_answer(ups_seat.y));
}

fn ups_count_lanes() -> u32 {
    return ups_answer(UPS_STAND_IN_LANES);
}

fn ups_ballot(is_set: bool) -> vec4u {
    let own_word = &ups_votes[4u * ups_seat.x + ups_seat.y / 32u];
    let own_bit = 1u << (ups_seat.y % 32u);
    workgroupBarrier();
    atomicAnd(own_word, ~own_bit);
    atomicOr(own_word, select(0u, own_bit, is_set));
    workgroupBarrier();
    var ballot: vec4u;
    for (var word = 0u; word < 4u; word++) {
        let live = max(UPS_STAND_IN_LANES, 32u * word) - 32u * word;
        let idle_bits = select(0u, ~0u << (live % 32u), live < 32u);
        ballot[word] = ups_answer(atomicLoad(&ups_votes[4u * ups_seat.x + word]) | idle_bits);
    }
    return ballot;
}

fn ups_word_of_lane(word: u32, lane: u32) -> u32 {
    let first = ups_seat.x * UPS_STAND_IN_LANES;
    workgroupBarrier();
    ups_offered[first + ups_seat.y] = word;
    workgroupBarrier();
    let offered = ups_offered[first + lane % UPS_STAND_IN_LANES];
    return select(ups_noise(word), ups_answer(offered), lane < UPS_STAND_IN_LANES);
}

fn ups_word_of_earlier_lane(word: u32, distance: u32) -> u32 {
    return ups_word_of_lane(word, ups_seat.y - distance);
}
