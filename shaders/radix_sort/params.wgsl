// What every sort kernel is told, and how it reaches the keys and the values.

struct UpsParams {
    first_workgroup: u32,
    count_at: u32,
    count_limit: u32,
    // A source of UPS_NONE means in place. A target of UPS_NONE drops the keys.
    source_keys_at: u32,
    target_keys_at: u32,
    source_values_at: u32,
    target_values_at: u32,
    // Whether the values are the elements' indices rather than the source's words.
    numbers_values: u32,
    // XORed into a key, these make it order as an unsigned number.
    flip_low: u32,
    flip_high: u32,
    low_bit: u32,
    bits: u32,
    row_length: u32,
    offsets_at: u32,
    segments: u32,
    // The longest segment that one workgroup sorts, and the elements that such a workgroup owns.
    short_length: u32,
    local_stride: u32,
    // Room for long segments and their tiles.
    slots: u32,
    tiles: u32,
    // Which of how many Onesweep dispatches this is.
    dispatch: u32,
    dispatches: u32,
    // Whether even sorted input must be moved, and whether the last move is the keys' too.
    always_moves: u32,
    keeps_keys: u32,
    histogram_workgroups: u32,
    max_workgroups: u32,
}

// Words from one key to the next, which is more than the key's own in interleaved records.
override UPS_KEY_STRIDE: u32 = 1u;
override UPS_VALUE_WORDS: u32 = 0u;
override UPS_FLOAT: bool = false;
// Only a workgroup that holds whole segments can sort them in place.
override UPS_MAY_BE_IN_PLACE: bool = false;

override UPS_LAYOUT: u32 = 0u;
const UPS_WHOLE = 0u;
const UPS_ROWS = 1u;
const UPS_OFFSETS = 2u;

@group(0) @binding(0) var<uniform> ups_params: UpsParams;
@group(0) @binding(2) var<storage, read> ups_source_keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_target_keys: array<u32>;
@group(0) @binding(4) var<storage, read> ups_source_values: array<u32>;
@group(0) @binding(5) var<storage, read_write> ups_target_values: array<u32>;
@group(0) @binding(6) var<storage, read> ups_offsets: array<u32>;

struct UpsSpan {
    first: u32,
    len: u32,
}

// Clamped, so that whatever the offsets hold the span lies within the live elements.
fn ups_segment(index: u32, count: u32) -> UpsSpan {
    let end = min(ups_offsets[ups_params.offsets_at + index + 1u], count);
    let first = min(ups_offsets[ups_params.offsets_at + index], end);
    return UpsSpan(first, end - first);
}

fn ups_row(index: u32, count: u32) -> UpsSpan {
    let first = min(index * ups_params.row_length, count);
    return UpsSpan(first, min(ups_params.row_length, count - first));
}

fn ups_low_bits(bits: u32) -> u32 {
    return select(~0u, (1u << (bits % 32u)) - 1u, bits < 32u);
}

// What a negative float flips besides: all but the sign.
fn ups_float_flip(high_word: u32) -> u32 {
    return select(0u, bitcast<u32>(bitcast<i32>(high_word) >> 31u), UPS_FLOAT);
}

fn ups_source_key_word(word: u32) -> u32 {
    if UPS_MAY_BE_IN_PLACE && ups_params.source_keys_at == UPS_NONE {
        return ups_target_keys[ups_params.target_keys_at + word];
    }
    return ups_source_keys[ups_params.source_keys_at + word];
}

fn ups_source_value_word(word: u32) -> u32 {
    if UPS_MAY_BE_IN_PLACE && ups_params.source_values_at == UPS_NONE {
        return ups_target_values[ups_params.target_values_at + word];
    }
    return ups_source_values[ups_params.source_values_at + word];
}

fn ups_load_key(index: u32) -> UpsKey {
    var key: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        key[word] = ups_source_key_word(index * UPS_KEY_STRIDE + word);
    }
    return key;
}
