// As narrow.wgsl, for keys of a low and a high word. `$order.flip_low` goes into the low one.

#needs $Key, $FLOAT, $order
#import core/float_flip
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
