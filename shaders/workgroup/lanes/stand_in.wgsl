// For tests: emulates the functions of hardware.wgsl through workgroup memory, so that a software driver can run the
// kernels with subgroups of any size.
//
// The emulation takes every liberty that a real device may take. Lanes are not in the order of
// `local_invocation_index`, a ballot has the bits of missing lanes set, and unspecified results are noise.

#needs UPS_THREADS
#needs UPS_STAND_IN_LANES      // The subgroup size to emulate.
#needs UPS_STAND_IN_IS_BROKEN  // If 1, every result is noise, to test that kernels stay in bounds on a faulty driver.

struct UpsBuiltins {
    @builtin(local_invocation_index) invocation: u32,
}

// The word that each thread offers in a shuffle.
var<workgroup> ups_offered: array<u32, UPS_THREADS>;
// The four words of each subgroup's ballot.
var<workgroup> ups_votes: array<atomic<u32>, 4u * UPS_THREADS / UPS_STAND_IN_LANES>;
// This thread's emulated subgroup in x, and its lane in y.
var<private> ups_emulated_ids: vec2u;

// Returns an arbitrary word, which differs between threads and may be small or large.
fn ups_noise(seed: u32) -> u32 {
    let mixed = (seed + 977u * ups_emulated_ids.x + ups_emulated_ids.y + 1u) * 0x9e3779b1u;
    return mixed >> (mixed >> 27u);
}

// Returns `word`, or noise if the emulated driver is broken.
fn ups_answer(word: u32) -> u32 {
    return select(word, ups_noise(word), UPS_STAND_IN_IS_BROKEN != 0u);
}

// Deals the invocations out to the subgroups in turn, starting from the last invocation.
fn ups_subgroup_and_lane(builtins: UpsBuiltins) -> vec2u {
    let subgroups = UPS_THREADS / UPS_STAND_IN_LANES;
    let turn = UPS_THREADS - 1u - builtins.invocation;
    ups_emulated_ids = vec2(turn % subgroups, turn / subgroups);
    return vec2(ups_answer(ups_emulated_ids.x), ups_answer(ups_emulated_ids.y));
}

fn ups_count_lanes() -> u32 {
    return ups_answer(UPS_STAND_IN_LANES);
}

fn ups_ballot(is_set: bool) -> vec4u {
    let own_word = &ups_votes[4u * ups_emulated_ids.x + ups_emulated_ids.y / 32u];
    let own_bit = 1u << (ups_emulated_ids.y % 32u);
    workgroupBarrier();
    atomicAnd(own_word, ~own_bit);
    atomicOr(own_word, select(0u, own_bit, is_set));
    workgroupBarrier();
    var ballot: vec4u;
    for (var word = 0u; word < 4u; word++) {
        let live = max(UPS_STAND_IN_LANES, 32u * word) - 32u * word;
        let idle_bits = select(0u, ~0u << (live % 32u), live < 32u);
        ballot[word] = ups_answer(atomicLoad(&ups_votes[4u * ups_emulated_ids.x + word]) | idle_bits);
    }
    return ballot;
}

fn ups_subgroup_shuffle(word: u32, lane: u32) -> u32 {
    let first = ups_emulated_ids.x * UPS_STAND_IN_LANES;
    workgroupBarrier();
    ups_offered[first + ups_emulated_ids.y] = word;
    workgroupBarrier();
    let offered = ups_offered[first + lane % UPS_STAND_IN_LANES];
    return select(ups_noise(word), ups_answer(offered), lane < UPS_STAND_IN_LANES);
}

fn ups_subgroup_shuffle_up(word: u32, distance: u32) -> u32 {
    return ups_subgroup_shuffle(word, ups_emulated_ids.y - distance);
}
