// Ranks equal digits within a subgroup by ballots. A row of counters serves two subgroups, one in
// each half of its words.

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
    return (UPS_THREADS / ups_lanes + 1u) / 2u;
}

fn ups_own_counter(value: u32) -> u32 {
    return ups_subgroup / 2u * UPS_RADIX + value;
}

fn ups_own_half() -> u32 {
    return ups_subgroup % 2u * 16u;
}

// How many earlier keys of this subgroup have this digit value.
fn ups_rank(value: u32) -> u32 {
    if UPS_KNOB0 == 1u {
        return (atomicAdd(&ups_stage[ups_own_counter(value)], 1u << ups_own_half()) >> ups_own_half()) & 0xffffu;
    }
    var peers = subgroupBallot(true);
    for (var bit = 0u; bit < 8u; bit++) { // unroll
        let is_set = (value & (1u << bit)) != 0u;
        let votes = subgroupBallot(is_set);
        if UPS_KNOB0 == 2u {
            peers &= votes ^ vec4(select(~0u, 0u, is_set));
        } else if UPS_KNOB0 == 3u {
            if is_set { peers &= votes; } else { peers &= ~votes; }
        } else {
            peers &= select(~votes, votes, is_set);
        }
    }
    var earlier = 0u;
    var last = 0u;
    for (var word = 0u; word < UPS_BALLOT_WORDS; word++) { // unroll
        earlier += countOneBits(peers[word] & ups_low_bits(max(ups_lane, 32u * word) - 32u * word));
        if word == 0u || peers[word] != 0u {
            last = 32u * word + firstLeadingBit(peers[word]);
        }
    }
    var counter = 0u;
    if ups_lane == last {
        counter = atomicAdd(&ups_stage[ups_own_counter(value)], (earlier + 1u) << ups_own_half());
    }
    return ((subgroupShuffle(counter, last) >> ups_own_half()) & 0xffffu) + earlier;
}

fn ups_counter_total(counter: u32) -> u32 {
    return (counter & 0xffffu) + (counter >> 16u);
}

// What replaces a counter once it is known where its keys start in the tile.
fn ups_counter_starts(counter: u32, start: u32) -> u32 {
    return start * 0x10001u + (counter << 16u);
}

fn ups_group_start(value: u32) -> u32 {
    return (atomicLoad(&ups_stage[ups_own_counter(value)]) >> ups_own_half()) & 0xffffu;
}
