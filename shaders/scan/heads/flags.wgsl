// A segment starts at each flag that is not zero.

@group(0) @binding(4) var<storage, read> ups_heads: array<u32>;

// The last element has no flag after it; a reverse scan starts there, so either answer is right.
fn ups_is_head(index: u32) -> bool {
    return ups_heads[min(ups_params.heads_at + index, arrayLength(&ups_heads) - 1u)] != 0u;
}
