// What a pick chooses among in a line, and what it keeps. The candidates are all the line's keys, or those
// of the groups that a pick in the next level has listed. Either way they come in the order of the line.

#import top_k/level

override UPS_HAS_LISTED_GROUPS: bool = false;
// Whether this is a search by rank, which gives a key and not a position.
override UPS_FINDS_KEY: bool = false;
// Whether that search is in numeric order, where the ordinal of a zero or a NaN does not tell its bits.
override UPS_RECOVERS_BITS: bool = false;

@group(0) @binding(3) var<storage, read> ups_groups: array<u32>;
// For each line, `picks` positions and their ordinals. The ordinals are written only if a sort follows.
@group(0) @binding(4) var<storage, read_write> ups_picked: array<u32>;
@group(0) @binding(5) var<storage, read_write> ups_ordinals: array<u32>;
// A search by rank writes each line's key instead.
@group(0) @binding(9) var<storage, read_write> ups_found_keys: array<u32>;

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

// `floor(fraction * last)`, with the product first rounded to an f64 as NumPy's is. The fraction has 96 bits.
fn ups_quantile_rank(last: u32) -> u32 {
    let low = ups_mul_words(ups_params.fraction.x, last);
    let middle = ups_add64(ups_mul_words(ups_params.fraction.y, last), vec2(low.y, 0u));
    let high = ups_add64(ups_mul_words(ups_params.fraction.z, last), vec2(middle.y, 0u));
    // Rounding reaches the next whole number from half a unit in the last place below it.
    let half_unit = ups_shl64(vec2(1u, 0u), 42u - countLeadingZeros(high.y));
    let rest = vec2(middle.x, high.x);
    return high.y + u32(ups_less64(ups_add64(rest, half_unit), rest));
}

// The rank of the last key to pick, in a line that is not empty.
fn ups_wanted_rank(line: UpsLevelLine) -> u32 {
    var rank = ups_params.rank;
    if UPS_FINDS_KEY && any(ups_params.fraction != vec3u()) {
        rank = ups_quantile_rank(line.live - 1u);
    }
    return min(rank, line.live - 1u);
}

fn ups_keep_key(line: UpsLevelLine, key: vec2u) {
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        ups_found_keys[line.number * UPS_WORDS + word] = key[word];
    }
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
