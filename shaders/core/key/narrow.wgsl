// The order of 32-bit keys, for the sorts. wide.wgsl has the same functions for 64-bit keys, so that a kernel can
// handle either by importing `core/key/*`.
//
// A key passes through these forms:
//
//   canonical   still a key, but the same one for all keys that tie: +0 for -0, and one NaN for every NaN
//   ordered     an unsigned number that orders as the canonical key does, in the direction of the sort: its ordinal
//   sortable    only the bits of that number that the sort looks at, shifted down to bit 0

#needs $Key      // The type of a key: `array<u32, 1>` or an alias of it.
#needs $FLOAT    // A `bool`: whether the keys are floats.
#needs $NUMERIC  // A `bool`: whether they are floats in numeric order. See core/float_order.wgsl.
#needs $order    // The name of a struct variable. Its `flip_high` is XORed into a key, to flip the sign of a signed
                 // type and then every bit for a descending sort. The sort looks at `bits` bits from `low_bit` up.
#import core/float_order
#import core/words

fn $is_nan(key: $Key) -> bool {
    return (key[0] << 1u) > 0xff000000u;
}

// Whether the key is a NaN or -0 in numeric order, and so may tie with a key that has other bits.
fn $may_tie(key: $Key) -> bool {
    return $NUMERIC & ($is_nan(key) | (key[0] == 0x80000000u));
}

// Returns the one key that represents all the keys that tie with `key`.
fn $canonical(key: $Key) -> $Key {
    let unsigned_zero = select(key[0], 0u, $NUMERIC & (key[0] == 0x80000000u));
    return $Key(select(unsigned_zero, 0x7fffffffu, $NUMERIC & $is_nan(key)));
}

// Returns the ordered form of a canonical key, shifted right by `shift`.
fn $ordered(key: $Key, shift: u32) -> $Key {
    return $Key(((key[0] ^ (ups_float_flip(key[0], $FLOAT) >> 1u)) >> shift) ^ ($order.flip_high >> shift));
}

// Returns the sortable form of a canonical key.
fn $counted_bits(key: $Key) -> $Key {
    return $Key($ordered(key, $order.low_bit)[0] & ups_low_bits($order.bits));
}

// Returns the sortable form of any key.
fn $sortable(key: $Key) -> $Key {
    return $counted_bits($canonical(key));
}

// Returns the canonical key that has this ordered form. This undoes `$ordered(key, 0u)`.
fn $restored(ordered: $Key) -> $Key {
    let flipped = ordered[0] ^ $order.flip_high;
    return $Key(flipped ^ (ups_float_flip(flipped, $FLOAT) >> 1u));
}

// Returns a canonical key that no key orders after, for use as padding. In descending numeric order that is -inf.
fn $last() -> $Key {
    let is_descending = ($order.flip_high & 1u) != 0u;
    return $Key(select($restored($Key(~0u))[0], 0xff800000u, $NUMERIC & is_descending));
}

// Returns a canonical key whose ordered form has ones in the eight bits from `shift` up, as padding for a radix pass.
// `$last` has ones in every byte, except in descending numeric order.
fn $with_highest_byte(shift: u32) -> $Key {
    if $NUMERIC {
        return $restored($Key(0x80000000u | (0xffu << shift)));
    }
    return $last();
}

// Compares two sortable keys.
fn $is_less(a: $Key, b: $Key) -> bool {
    return a[0] < b[0];
}

// Subtracts sortable keys. Like the other arithmetic on them, this wraps.
fn $minus(a: $Key, b: $Key) -> $Key {
    return $Key(a[0] - b[0]);
}

// Multiplies a sortable key by a word.
fn $times(key: $Key, factor: u32) -> $Key {
    return $Key(key[0] * factor);
}

// Shifts a sortable key left. `by` must be less than the key's width.
fn $shifted_up(key: $Key, by: u32) -> $Key {
    return $Key(key[0] << by);
}

fn $leading_zeros(key: $Key) -> u32 {
    return countLeadingZeros(key[0]);
}
