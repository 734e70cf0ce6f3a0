// Reads the caller's indices, and checks them against their axes. A dispatch handles one chunk of the index tuples.
// The parameters are `IndexParams` in crates/scatter-nd/src/kernels.rs, with `count` and `first_tuple`.

#import core/count

// The chunk's index tuples.
@group(0) @binding(2) var<storage, read> ups_indices: array<u32>;

// Returns how many of the chunk's tuples lie within the count of the whole operation.
fn ups_live_tuples() -> u32 {
    return min(max(ups_count(), ups_params.first_tuple) - ups_params.first_tuple, ups_params.tuples);
}

// Loads the chunk's index number `index` and extends it to 64 bits, low word first.
fn ups_load_index(index: u32) -> vec2u {
    let at = ups_params.indices_at + index * ups_params.index_words;
    let low = ups_indices[at];
    let last = ups_indices[at + ups_params.index_words - 1u];
    return vec2u(low, select(0u - (low >> 31u) * ups_params.index_signed, last, ups_params.index_words == 2u));
}

// Locates a 64-bit index on an axis of `bound` elements, where a negative index counts from the end. Returns the
// position in x, clamped to the axis, and in y 1 if the index was out of range or else 0.
fn ups_position_on_axis(index: vec2u, bound: u32) -> vec2u {
    // All ones for a negative index, and otherwise zero.
    let sign_bits = 0u - (index.y >> 31u);
    let fits = (index.y == sign_bits) & ((index.x ^ sign_bits) < bound);
    return select(vec2u((bound - 1u) & ~sign_bits, 1u), vec2u(index.x + (bound & sign_bits), 0u), fits);
}

// Returns `row`, or `row_count` if its tuple must be skipped. `is_bad` is 1 if an index was out of range, or else 0.
fn ups_row_or_skip(row: u32, is_bad: u32) -> u32 {
    // An empty axis has no position to clamp to. In that case `row_count` is zero, and the `min` skips the tuple.
    return select(min(row, ups_params.row_count), ups_params.row_count, is_bad > ups_params.clamps);
}
