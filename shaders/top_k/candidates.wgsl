// What a pick chooses among in a line, and what it keeps. The candidates are all the line's keys, or those
// of the groups that a pick in the next level has listed. Either way they come in the order of the line.

#import top_k/level

override UPS_HAS_LISTED_GROUPS: bool = false;

@group(0) @binding(3) var<storage, read> ups_groups: array<u32>;
// For each line, `picks` positions and their ordinals. A pick may write either or both.
@group(0) @binding(4) var<storage, read_write> ups_picked: array<u32>;
@group(0) @binding(5) var<storage, read_write> ups_ordinals: array<u32>;

fn ups_live_candidates(line: UpsLevelLine) -> u32 {
    let listed = min(ups_params.listed, ups_groups_of(line.live, ups_params.group_bits));
    return select(line.live, listed << ups_params.group_bits, UPS_HAS_LISTED_GROUPS);
}

fn ups_position_in_line(line: UpsLevelLine, candidate: u32) -> u32 {
    if !UPS_HAS_LISTED_GROUPS {
        return candidate;
    }
    let group = ups_groups[line.number * ups_params.listed + (candidate >> ups_params.group_bits)];
    return (group << ups_params.group_bits) | (candidate & ups_low_bits(ups_params.group_bits));
}

// The rank of the last key to pick, in a line that is not empty.
fn ups_wanted_rank(line: UpsLevelLine) -> u32 {
    return min(max(ups_params.rank, ups_scale64(ups_params.fraction, line.live - 1u).y), line.live - 1u);
}

// It does not return early, which FXC takes for divergence at the next barrier.
fn ups_keep_pick(line: UpsLevelLine, slot: u32, position: u32, ordinal: vec2u) {
    let pick = line.number * ups_params.picks + slot;
    if slot < ups_params.picks && ups_params.picked_at != UPS_NONE {
        ups_picked[pick] = position;
    }
    if slot < ups_params.picks && ups_params.ordinals_at != UPS_NONE {
        for (var word = 0u; word < UPS_WORDS; word++) { // unroll
            ups_ordinals[pick * UPS_WORDS + word] = ordinal[word];
        }
    }
}
