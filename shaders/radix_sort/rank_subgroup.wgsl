// Ranks equal digits within a subgroup by ballots. Where subgroups are many, a row of counters
// serves two of them, one in each half of its words.

fn ups_group_size() -> u32 {
    return ups_lanes;
}

fn ups_group() -> u32 {
    return ups_subgroup;
}

fn ups_group_member() -> u32 {
    return ups_lane;
}

fn ups_counter_rows() -> u32 {
    return (UPS_THREADS / ups_lanes + UPS_SHARERS - 1u) / UPS_SHARERS;
}

fn ups_own_counter(value: u32) -> u32 {
    return ups_subgroup / UPS_SHARERS * UPS_RADIX + value;
}

fn ups_own_half() -> u32 {
    return ups_subgroup % UPS_SHARERS * 16u;
}

fn ups_own_part(counter: u32) -> u32 {
    return select(counter, (counter >> ups_own_half()) & 0xffffu, UPS_SHARERS == 2u);
}

// One word of a ballot of the first `lanes` lanes.
fn ups_first_lanes(lanes: u32, word: u32) -> u32 {
    return ups_low_bits(max(lanes, 32u * word) - 32u * word);
}

// How many earlier keys of this subgroup have this digit value.
fn ups_rank(value: u32) -> u32 {
    // Some devices set the bits of lanes that do not exist.
    var peers = vec4(0u);
    for (var word = 0u; word < UPS_BALLOT_WORDS; word++) { // unroll
        peers[word] = ups_first_lanes(ups_lanes, word);
    }
    for (var bit = 0u; bit < 8u; bit++) { // unroll
        let is_set = (value & (1u << bit)) != 0u;
        let votes = ups_ballot(is_set);
        peers &= select(~votes, votes, is_set);
    }
    var earlier = 0u;
    var last = 0u;
    for (var word = 0u; word < UPS_BALLOT_WORDS; word++) { // unroll
        earlier += countOneBits(peers[word] & ups_first_lanes(ups_lane, word));
        if word == 0u || peers[word] != 0u {
            last = 32u * word + firstLeadingBit(peers[word]);
        }
    }
    var counter = 0u;
    if ups_lane == last {
        counter = atomicAdd(&ups_stage[ups_own_counter(value)], (earlier + 1u) << ups_own_half());
    }
    return ups_own_part(ups_word_of_lane(counter, last)) + earlier;
}

fn ups_counter_total(counter: u32) -> u32 {
    return select(counter, (counter & 0xffffu) + (counter >> 16u), UPS_SHARERS == 2u);
}

// What replaces a counter once it is known where its keys start in the tile.
fn ups_counter_starts(counter: u32, start: u32) -> u32 {
    return select(start, start * 0x10001u + (counter << 16u), UPS_SHARERS == 2u);
}

fn ups_group_start(value: u32) -> u32 {
    return ups_own_part(atomicLoad(&ups_stage[ups_own_counter(value)]));
}
