// Keys of one word.

alias UpsKey = array<u32, 1>;

// The key as an unsigned number, from bit `shift` up.
fn ups_ordered(key: UpsKey, shift: u32) -> UpsKey {
    return UpsKey(((key[0] ^ (ups_float_flip(key[0]) >> 1u)) >> shift) ^ (ups_params.flip_high >> shift));
}

// Only the bits that are sorted by.
fn ups_sortable(key: UpsKey) -> UpsKey {
    return UpsKey(ups_ordered(key, ups_params.low_bit)[0] & ups_low_bits(ups_params.bits));
}

// The key that orders after all others.
fn ups_last_key() -> UpsKey {
    let flipped = ~ups_params.flip_high;
    return UpsKey(flipped ^ (ups_float_flip(flipped) >> 1u));
}

fn ups_is_less(a: UpsKey, b: UpsKey) -> bool {
    return a[0] < b[0];
}
