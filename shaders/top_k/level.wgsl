// The keys of one level. Level 0 is the input. Each further one has, for each group of the level below, the
// key that orders first, in a tensor of the same layout. Top-k only compares keys, so the ordinals in this
// folder are those of `core/comparand.wgsl`.

#import core/comparand
#import core/count
#import core/lines
#import core/read as ups_level: words = ups_keys

@group(0) @binding(2) var<storage, read> ups_keys: array<u32>;

// A line in this level.
struct UpsLevelLine {
    number: u32,
    start: u32,
    live: u32,
}

fn ups_groups_of(len: u32, bits: u32) -> u32 {
    return (len >> bits) + u32((len & ups_low_bits(bits)) != 0u);
}

fn ups_level_line(number: u32) -> UpsLevelLine {
    let length = ups_groups_of(ups_params.line_length, ups_params.level_bits);
    let live = ups_groups_of(ups_live_length(number, ups_count()), ups_params.level_bits);
    return UpsLevelLine(number, ups_line_start(number, length), live);
}

fn ups_key_in_line(line: UpsLevelLine, position: u32) -> vec2u {
    return ups_level_read(ups_params.keys_at, line.start + position * ups_inner());
}

// Past the end of the line this gives some other key. The line itself may lie past the end of the keys.
fn ups_key_or_padding(line: UpsLevelLine, position: u32) -> vec2u {
    return ups_level_read(ups_params.keys_at, select(0u, line.start + position * ups_inner(), position < line.live));
}

// The ordinal of the key that was read at `position`. What lies past the end of a line orders last.
fn ups_ordinal_in_line(line: UpsLevelLine, position: u32, key: vec2u) -> vec2u {
    return ups_comparand(key) | select(UPS_LAST_ORDINAL, vec2u(), position < line.live);
}
