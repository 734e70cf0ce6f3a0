// The order of keys that are an array of one word. XORed into a key, `$order.flip_high` makes it order
// as an unsigned number, of which `$order.bits` from `$order.low_bit` up count.

#needs $Key, $FLOAT, $order
#import core/float_flip
#import core/words

// The key as an unsigned number, from bit `shift` up.
fn $ordered(key: $Key, shift: u32) -> $Key {
    return $Key(((key[0] ^ (ups_float_flip(key[0], $FLOAT) >> 1u)) >> shift) ^ ($order.flip_high >> shift));
}

// Only the bits that count.
fn $sortable(key: $Key) -> $Key {
    return $Key($ordered(key, $order.low_bit)[0] & ups_low_bits($order.bits));
}

// Undoes `$ordered(key, 0u)`.
fn $restored(ordered: $Key) -> $Key {
    let flipped = ordered[0] ^ $order.flip_high;
    return $Key(flipped ^ (ups_float_flip(flipped, $FLOAT) >> 1u));
}

// The key that orders after all others.
fn $last() -> $Key {
    return $restored($Key(~0u));
}

// Of two sortable keys.
fn $is_less(a: $Key, b: $Key) -> bool {
    return a[0] < b[0];
}

// Arithmetic on sortable keys, which wraps.
fn $minus(a: $Key, b: $Key) -> $Key {
    return $Key(a[0] - b[0]);
}

fn $times(key: $Key, factor: u32) -> $Key {
    return $Key(key[0] * factor);
}

// By less than the key's width.
fn $shifted_up(key: $Key, by: u32) -> $Key {
    return $Key(key[0] << by);
}

fn $leading_zeros(key: $Key) -> u32 {
    return countLeadingZeros(key[0]);
}
