// Keys of a low and a high word. See key_32.wgsl.

alias UpsKey = array<u32, 2>;

fn ups_ordered(key: UpsKey, shift: u32) -> UpsKey {
    let low = key[0] ^ ups_params.flip_low ^ ups_float_flip(key[1]);
    let high = key[1] ^ ups_params.flip_high ^ (ups_float_flip(key[1]) >> 1u);
    // naga leaves a shift of 32 or more to the driver.
    let within = shift % 32u;
    let straddling = (low >> within) | ((high << 1u) << (31u - within));
    return UpsKey(select(straddling, high >> within, shift >= 32u), select(high >> within, 0u, shift >= 32u));
}

fn ups_sortable(key: UpsKey) -> UpsKey {
    let ordered = ups_ordered(key, ups_params.low_bit);
    let bits = ups_params.bits;
    return UpsKey(ordered[0] & ups_low_bits(bits), ordered[1] & ups_low_bits(max(bits, 32u) - 32u));
}

fn ups_last_key() -> UpsKey {
    let flip = ups_float_flip(~ups_params.flip_high);
    return UpsKey(~ups_params.flip_low ^ flip, ~ups_params.flip_high ^ (flip >> 1u));
}

fn ups_is_less(a: UpsKey, b: UpsKey) -> bool {
    return select(a[1] < b[1], a[0] < b[0], a[1] == b[1]);
}
