// Top-k: an overview of this folder, and the code that reads the keys of one level.
//
// Top-k picks the k keys of each line that come first in the requested order. It avoids most of the keys by a
// filter. Cut the line into groups of consecutive keys, and call the key that comes first in a group the *group
// maximum* (when the smallest keys are wanted, it is the group's smallest). The first k keys all lie in the k
// groups whose maxima come first, so:
//
// 1. `group_maxima.wgsl` writes the maximum of every group.
// 2. A top-k of those maxima, which may use this filter again, lists k groups.
// 3. A *pick* finds the first k among the keys of the listed groups, which are its *candidates*
//    (`candidates.wgsl`). By the number of candidates, the pick is `short_lines.wgsl`, `sorted_lines.wgsl`,
//    `long_lines.wgsl` or `chunked_lines.wgsl`. Where the filter would not pay, steps 1 and 2 are left out and every
//    key is a candidate.
// 4. `write_results.wgsl` copies the picked keys and their indices to the caller's outputs.
//
// A *search by rank* (a k-th value or a quantile) runs the same kernels, but keeps keys and no positions. For
// many quantiles of long lines the plan sorts the input instead, and the pick is `sorted_input.wgsl`. A quantile that
// interpolates is a search for two neighbouring ranks, followed by `interpolate.wgsl`. The folder `sample` draws
// tokens, and shares only `radix_select.wgsl` and `team.wgsl` with the rest.
//
// The input is *level* 0, and the group maxima of one level are the keys of the next. Every level is a tensor with
// the input's layout, `[outer, length, inner]`, and only the length shrinks. A key's *ordinal* is the unsigned
// integer that orders as the key does, so "first" always means the smallest ordinal. Top-k never shows its
// ordinals, and so it uses the cheaper ones of `core/comparand.wgsl`.
//
// This file takes the parameters of `Lines` and `LevelParams`.

#import core/comparand
#import core/count
#import core/lines
#import core/read as ups_level: words = ups_keys

// The keys of this level.
@group(0) @binding(2) var<storage, read> ups_keys: array<u32>;

// One line of this level.
struct UpsLevelLine {
    // The line's index among all the lines.
    number: u32,
    // The index in `ups_keys` of the line's first key.
    start: u32,
    // How many of the line's keys lie within the count. Above level 0, that is the groups with a live key.
    live: u32,
}

// Returns how many groups of 2^bits keys it takes to cover `len` keys.
fn ups_groups_of(len: u32, bits: u32) -> u32 {
    return (len >> bits) + u32((len & ups_low_bits(bits)) != 0u);
}

fn ups_level_line(number: u32) -> UpsLevelLine {
    let length = ups_groups_of(ups_params.line_length, ups_params.level_bits);
    let live = ups_groups_of(ups_live_length(number, ups_count()), ups_params.level_bits);
    return UpsLevelLine(number, ups_line_start(number, length), live);
}

// Reads the key at `position`, which must be less than `line.live`.
fn ups_key_in_line(line: UpsLevelLine, position: u32) -> vec2u {
    return ups_level_read(ups_params.keys_at, line.start + position * ups_inner());
}

// Reads the key at any position, without a branch. Past the live keys it reads key 0 of the level as padding, since
// the line itself may lie past the end of the buffer.
fn ups_key_or_padding(line: UpsLevelLine, position: u32) -> vec2u {
    return ups_level_read(ups_params.keys_at, select(0u, line.start + position * ups_inner(), position < line.live));
}

// Returns the ordinal of a key that `ups_key_or_padding` read at `position`. Padding gets the last ordinal.
fn ups_ordinal_in_line(line: UpsLevelLine, position: u32, key: vec2u) -> vec2u {
    return ups_comparand(key) | select(UPS_LAST_ORDINAL, vec2u(), position < line.live);
}
