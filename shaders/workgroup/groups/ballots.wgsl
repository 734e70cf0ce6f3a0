// As masks.wgsl, within a subgroup and by ballots. Where subgroups are many, a row of counters serves
// two of them, one in each half of its words.

#needs $BITS, $VALUES, $counters, $ROOM
#import workgroup/thread

const $MOST_GROUPS = UPS_THREADS / UPS_MIN_LANES;
const $SHARERS = 1u + u32($MOST_GROUPS * $VALUES > $ROOM);
const $WORDS = ($MOST_GROUPS + $SHARERS - 1u) / $SHARERS * $VALUES;
const $BALLOT_WORDS = (UPS_MAX_LANES + 31u) / 32u;

fn $size() -> u32 {
    return ups_lanes;
}

fn $index() -> u32 {
    return ups_subgroup;
}

fn $member() -> u32 {
    return ups_lane;
}

fn $rows() -> u32 {
    return (UPS_THREADS / ups_lanes + $SHARERS - 1u) / $SHARERS;
}

fn $own_counter(value: u32) -> u32 {
    return ups_subgroup / $SHARERS * $VALUES + value;
}

fn $own_half() -> u32 {
    return ups_subgroup % $SHARERS * 16u;
}

fn $own_part(counter: u32) -> u32 {
    return select(counter, (counter >> $own_half()) & 0xffffu, $SHARERS == 2u);
}

// One word of a ballot of the first `lanes` lanes.
fn $first_lanes(lanes: u32, word: u32) -> u32 {
    return ups_low_bits(max(lanes, 32u * word) - 32u * word);
}

fn $rank(value: u32) -> u32 {
    // Some devices set the bits of lanes that do not exist.
    var peers = vec4(0u);
    for (var word = 0u; word < $BALLOT_WORDS; word++) { // unroll
        peers[word] = $first_lanes(ups_lanes, word);
    }
    for (var bit = 0u; bit < $BITS; bit++) { // unroll
        let is_set = (value & (1u << bit)) != 0u;
        let votes = ups_ballot(is_set);
        peers &= select(~votes, votes, is_set);
    }
    var earlier = 0u;
    var last = 0u;
    for (var word = 0u; word < $BALLOT_WORDS; word++) { // unroll
        earlier += countOneBits(peers[word] & $first_lanes(ups_lane, word));
        if word == 0u || peers[word] != 0u {
            last = 32u * word + firstLeadingBit(peers[word]);
        }
    }
    var counter = 0u;
    if ups_lane == last {
        counter = atomicAdd(&$counters[$own_counter(value)], (earlier + 1u) << $own_half());
    }
    return $own_part(ups_word_of_lane(counter, last)) + earlier;
}

// Distinct from the ranks of equal digits, but in whatever order the hardware takes the lanes.
fn $any_rank(value: u32) -> u32 {
    return $own_part(atomicAdd(&$counters[$own_counter(value)], 1u << $own_half()));
}

fn $total(counter: u32) -> u32 {
    return select(counter, (counter & 0xffffu) + (counter >> 16u), $SHARERS == 2u);
}

fn $starts(counter: u32, start: u32) -> u32 {
    return select(start, start * 0x10001u + (counter << 16u), $SHARERS == 2u);
}

fn $start(value: u32) -> u32 {
    return $own_part(atomicLoad(&$counters[$own_counter(value)]));
}
