// The order of keys that are an array of one word. XORed into a key, `$order.flip_high` makes it order
// as an unsigned number, of which `$order.bits` from `$order.low_bit` up count.
// Floats order as their `total_cmp` or, if `$NUMERIC`, as numbers: the zeros tie, and so do all NaNs,
// above infinity.

#needs $Key, $FLOAT, $NUMERIC, $order
#import core/float_flip
#import core/words

fn $is_nan(key: $Key) -> bool {
    return (key[0] << 1u) > 0xff000000u;
}

// Whether the key is a NaN or -0, and so may tie with a key that has other bits.
fn $may_tie(key: $Key) -> bool {
    return $NUMERIC & ($is_nan(key) | (key[0] == 0x80000000u));
}

// One key for all that tie with this one.
fn $canonical(key: $Key) -> $Key {
    let unsigned_zero = select(key[0], 0u, $NUMERIC & (key[0] == 0x80000000u));
    return $Key(select(unsigned_zero, 0x7fffffffu, $NUMERIC & $is_nan(key)));
}

// A canonical key as an unsigned number, from bit `shift` up.
fn $ordered(key: $Key, shift: u32) -> $Key {
    return $Key(((key[0] ^ (ups_float_flip(key[0], $FLOAT) >> 1u)) >> shift) ^ ($order.flip_high >> shift));
}

// The bits that count of a canonical key's unsigned number.
fn $counted_bits(key: $Key) -> $Key {
    return $Key($ordered(key, $order.low_bit)[0] & ups_low_bits($order.bits));
}

// What any key is compared by.
fn $sortable(key: $Key) -> $Key {
    return $counted_bits($canonical(key));
}

// Undoes `$ordered(key, 0u)`.
fn $restored(ordered: $Key) -> $Key {
    let flipped = ordered[0] ^ $order.flip_high;
    return $Key(flipped ^ (ups_float_flip(flipped, $FLOAT) >> 1u));
}

// The canonical key that orders after all others.
fn $last() -> $Key {
    let is_descending = ($order.flip_high & 1u) != 0u;
    return $Key(select($restored($Key(~0u))[0], 0xff800000u, $NUMERIC & is_descending));
}

// A canonical key whose ordered form has ones in the eight bits from `shift` up. The last key has them in every
// byte, except in descending numeric order, where it is -infinity.
fn $with_highest_byte(shift: u32) -> $Key {
    if $NUMERIC {
        return $restored($Key(0x80000000u | (0xffu << shift)));
    }
    return $last();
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
