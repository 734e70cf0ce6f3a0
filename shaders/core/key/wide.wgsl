// As narrow.wgsl, for keys of a low and a high word. `$order.flip_low` goes into the low one.

#needs $Key, $FLOAT, $NUMERIC, $order
#import core/float_flip
#import core/words
#import core/u64

fn $is_nan(key: $Key) -> bool {
    return ((key[1] << 1u) | u32(key[0] != 0u)) > 0xffe00000u;
}

fn $is_negative_zero(key: $Key) -> bool {
    return (key[0] == 0u) & (key[1] == 0x80000000u);
}

fn $may_tie(key: $Key) -> bool {
    return $NUMERIC & ($is_nan(key) | $is_negative_zero(key));
}

fn $canonical(key: $Key) -> $Key {
    let high = select(key[1], 0u, $NUMERIC & $is_negative_zero(key));
    let words = select(vec2(key[0], high), vec2(~0u, 0x7fffffffu), $NUMERIC & $is_nan(key));
    return $Key(words.x, words.y);
}

fn $ordered(key: $Key, shift: u32) -> $Key {
    let flip = ups_float_flip(key[1], $FLOAT);
    let ordered = ups_shr64(vec2(key[0] ^ $order.flip_low ^ flip, key[1] ^ $order.flip_high ^ (flip >> 1u)), shift % 64u);
    return $Key(ordered.x, ordered.y);
}

fn $counted_bits(key: $Key) -> $Key {
    let ordered = $ordered(key, $order.low_bit);
    return $Key(ordered[0] & ups_low_bits($order.bits), ordered[1] & ups_low_bits(max($order.bits, 32u) - 32u));
}

fn $sortable(key: $Key) -> $Key {
    return $counted_bits($canonical(key));
}

fn $restored(ordered: $Key) -> $Key {
    let flip = ups_float_flip(ordered[1] ^ $order.flip_high, $FLOAT);
    return $Key(ordered[0] ^ $order.flip_low ^ flip, ordered[1] ^ $order.flip_high ^ (flip >> 1u));
}

fn $last() -> $Key {
    if $NUMERIC & ($order.flip_low != 0u) {
        return $Key(0u, 0xfff00000u);
    }
    return $restored($Key(~0u, ~0u));
}

fn $with_highest_byte(shift: u32) -> $Key {
    if $NUMERIC {
        let byte = ups_shl64(vec2(0xffu, 0u), shift);
        return $restored($Key(byte.x, byte.y | 0x80000000u));
    }
    return $last();
}

fn $is_less(a: $Key, b: $Key) -> bool {
    return ups_less64(vec2(a[0], a[1]), vec2(b[0], b[1]));
}

fn $minus(a: $Key, b: $Key) -> $Key {
    let difference = ups_sub64(vec2(a[0], a[1]), vec2(b[0], b[1]));
    return $Key(difference.x, difference.y);
}

fn $times(key: $Key, factor: u32) -> $Key {
    let product = ups_mul64(vec2(key[0], key[1]), vec2(factor, 0u));
    return $Key(product.x, product.y);
}

fn $shifted_up(key: $Key, by: u32) -> $Key {
    let shifted = ups_shl64(vec2(key[0], key[1]), by % 64u);
    return $Key(shifted.x, shifted.y);
}

fn $leading_zeros(key: $Key) -> u32 {
    return ups_leading_zeros64(vec2(key[0], key[1]));
}
