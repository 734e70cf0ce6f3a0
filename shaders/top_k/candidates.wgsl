// The input and the output that all of top-k's pick kernels share: which keys of a line are candidates, which rank
// is wanted, and where the picks go. `level.wgsl` has the overview.
//
// The candidates are either all the keys of the line, or the keys of the groups that a pick in the next level has
// listed. Groups are listed in the order of the line, so in both cases the candidates come in that order too. This
// is what lets ties go to the earlier index.
//
// It takes the parameters of `Picks` and `PickParams`.

#import top_k/level

// Whether the candidates are the keys of the groups in `ups_groups`, instead of the whole line.
override UPS_HAS_LISTED_GROUPS: bool = false;
// Whether this is a search by rank, which gives keys instead of positions.
override UPS_FINDS_KEY: bool = false;
// Whether this is a search by rank among floats in numeric order. There the ordinal of a zero or a NaN does not
// tell the key's bits, so the kernel has to find the key itself.
override UPS_RECOVERS_BITS: bool = false;

// For each line, the numbers of its `listed_groups` groups, in ascending order.
@group(0) @binding(3) var<storage, read> ups_groups: array<u32>;
// For each line, the positions of its `picks` picks.
@group(0) @binding(4) var<storage, read_write> ups_picked: array<u32>;
// The ordinals of those picks. They are written only if a sort follows.
@group(0) @binding(5) var<storage, read_write> ups_ordinals: array<u32>;
// The result of a search by rank: `picks` keys for each line, in whole words.
@group(0) @binding(9) var<storage, read_write> ups_found_keys: array<u32>;
// For several quantiles, four words each: what the parameters `fraction` and `rank` are for a single one.
@group(0) @binding(10) var<storage, read> ups_fractions: array<u32>;

// Returns the number of the line's candidates. With listed groups it counts whole groups, so the last few
// candidates may lie past the live keys, and are then read as padding.
fn ups_live_candidates(line: UpsLevelLine) -> u32 {
    let listed = min(ups_params.listed_groups, ups_groups_of(line.live, ups_params.group_bits));
    return select(line.live, listed << ups_params.group_bits, UPS_HAS_LISTED_GROUPS);
}

// Returns the position in the line of the candidate with this number.
fn ups_position_in_line(line: UpsLevelLine, candidate: u32) -> u32 {
    if !UPS_HAS_LISTED_GROUPS {
        return candidate;
    }
    let group = ups_groups[line.number * ups_params.listed_groups + (candidate >> ups_params.group_bits)];
    return (group << ups_params.group_bits) | (candidate & ups_low_bits(ups_params.group_bits));
}

// Returns `floor(fraction * last)`, where the product is first rounded to an f64, as NumPy's is. The fraction is a
// fixed-point number with 96 bits, so the whole part of the product ends up in `high.y`.
fn ups_quantile_rank(fraction: vec3u, last: u32) -> u32 {
    let low = ups_mul_words(fraction.x, last);
    let middle = ups_add64(ups_mul_words(fraction.y, last), vec2(low.y, 0u));
    let high = ups_add64(ups_mul_words(fraction.z, last), vec2(middle.y, 0u));
    // Rounding to an f64 reaches the next whole number if the product is within half a unit in the last place of
    // it. That is the case when adding the half unit to the fractional part carries.
    let half_unit = ups_shl64(vec2(1u, 0u), 42u - countLeadingZeros(high.y));
    let rest = vec2(middle.x, high.x);
    return high.y + u32(ups_less64(ups_add64(rest, half_unit), rest));
}

// Returns the rank that lies `fixed_rank` past `fraction` of the line, or else the last. The line must not be empty.
fn ups_rank_in_line(line: UpsLevelLine, fraction: vec3u, fixed_rank: u32) -> u32 {
    var rank = fixed_rank;
    if UPS_FINDS_KEY && any(fraction != vec3u()) {
        rank += ups_quantile_rank(fraction, line.live - 1u);
    }
    return min(rank, line.live - 1u);
}

// Returns the rank, from 0, of the last key to pick. The line must not be empty.
fn ups_wanted_rank(line: UpsLevelLine) -> u32 {
    return ups_rank_in_line(line, ups_params.fraction, ups_params.rank);
}

// Like `ups_wanted_rank`, but for one slot of a search by rank that may have several.
fn ups_rank_in_slot(line: UpsLevelLine, slot: u32) -> u32 {
    if ups_params.fractions_at == UPS_NONE {
        return ups_wanted_rank(line);
    }
    let at = ups_params.fractions_at + 4u * slot;
    let fraction = vec3(ups_fractions[at], ups_fractions[at + 1u], ups_fractions[at + 2u]);
    return ups_rank_in_line(line, fraction, ups_fractions[at + 3u]);
}

// Stores a result of a search by rank. `pick` numbers the slots of all lines, so with one slot it is the line's number.
fn ups_store_found_key(pick: u32, key: vec2u) {
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        ups_found_keys[pick * UPS_WORDS + word] = key[word];
    }
}

// Stores a pick in one of the line's slots, and ignores a slot that is out of range. It avoids an early return,
// which FXC would take for divergence at the next barrier.
fn ups_store_pick(line: UpsLevelLine, slot: u32, position: u32, ordinal: vec2u) {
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
