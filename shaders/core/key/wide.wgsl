// As narrow.wgsl, for keys of a low and a high word. `$order.flip_low` goes into the low one.

#needs $Key, $FLOAT, $order
#import core/float_flip
#import core/words
#import core/u64

fn $ordered(key: $Key, shift: u32) -> $Key {
    let flip = ups_float_flip(key[1], $FLOAT);
    let ordered = ups_shr64(vec2(key[0] ^ $order.flip_low ^ flip, key[1] ^ $order.flip_high ^ (flip >> 1u)), shift % 64u);
    return $Key(ordered.x, ordered.y);
}

fn $sortable(key: $Key) -> $Key {
    let ordered = $ordered(key, $order.low_bit);
    return $Key(ordered[0] & ups_low_bits($order.bits), ordered[1] & ups_low_bits(max($order.bits, 32u) - 32u));
}

fn $last() -> $Key {
    let flip = ups_float_flip(~$order.flip_high, $FLOAT);
    return $Key(~$order.flip_low ^ flip, ~$order.flip_high ^ (flip >> 1u));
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
