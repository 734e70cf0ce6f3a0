// The order of 64-bit keys, low word first, for the sorts. narrow.wgsl has the same functions for 32-bit keys, so that
// a kernel can handle either by importing `core/key/*`.
//
// A key passes through these forms:
//
//   canonical   still a key, but the same one for all keys that tie: +0 for -0, and one NaN for every NaN
//   ordered     an unsigned number that orders as the canonical key does, in the direction of the sort: its ordinal
//   sortable    only the bits of that number that the sort looks at, shifted down to bit 0

#needs $Key      // The type of a key: `array<u32, 2>` or an alias of it.
#needs $FLOAT    // A `bool`: whether the keys are floats.
#needs $NUMERIC  // A `bool`: whether they are floats in numeric order. See core/float_order.wgsl.
#needs $order    // The name of a struct variable. Its `flip_low` and `flip_high` are XORed into a key's words, to flip
                 // the sign of a signed type and then every bit for a descending sort. The sort looks at `bits` bits
                 // from `low_bit` up.
#import core/float_order
#import core/words
#import core/u64

fn $is_nan(key: $Key) -> bool {
    return ((key[1] << 1u) | u32(key[0] != 0u)) > 0xffe00000u;
}

fn $is_negative_zero(key: $Key) -> bool {
    return (key[0] == 0u) & (key[1] == 0x80000000u);
}

// Whether the key is a NaN or -0 in numeric order, and so may tie with a key that has other bits.
fn $may_tie(key: $Key) -> bool {
    return $NUMERIC & ($is_nan(key) | $is_negative_zero(key));
}

// Returns the one key that represents all the keys that tie with `key`.
fn $canonical(key: $Key) -> $Key {
    let high = select(key[1], 0u, $NUMERIC & $is_negative_zero(key));
    let words = select(vec2(key[0], high), vec2(~0u, 0x7fffffffu), $NUMERIC & $is_nan(key));
    return $Key(words.x, words.y);
}

// Returns the ordered form of a canonical key, shifted right by `shift`.
fn $ordered(key: $Key, shift: u32) -> $Key {
    let flip = ups_float_flip(key[1], $FLOAT);
    let ordered = ups_shr64(
        vec2(key[0] ^ $order.flip_low ^ flip, key[1] ^ $order.flip_high ^ (flip >> 1u)), shift % 64u,
    );
    return $Key(ordered.x, ordered.y);
}

// Returns the sortable form of a canonical key.
fn $counted_bits(key: $Key) -> $Key {
    let ordered = $ordered(key, $order.low_bit);
    return $Key(ordered[0] & ups_low_bits($order.bits), ordered[1] & ups_low_bits(max($order.bits, 32u) - 32u));
}

// Returns the sortable form of any key.
fn $sortable(key: $Key) -> $Key {
    return $counted_bits($canonical(key));
}

// Returns the canonical key that has this ordered form. This undoes `$ordered(key, 0u)`.
fn $restored(ordered: $Key) -> $Key {
    let flip = ups_float_flip(ordered[1] ^ $order.flip_high, $FLOAT);
    return $Key(ordered[0] ^ $order.flip_low ^ flip, ordered[1] ^ $order.flip_high ^ (flip >> 1u));
}

// Returns a canonical key that no key orders after, for use as padding. In descending numeric order that is -inf.
fn $last() -> $Key {
    if $NUMERIC & ($order.flip_low != 0u) {
        return $Key(0u, 0xfff00000u);
    }
    return $restored($Key(~0u, ~0u));
}

// Returns a canonical key whose ordered form has ones in the eight bits from `shift` up, as padding for a radix pass.
// `$last` has ones in every byte, except in descending numeric order.
fn $with_highest_byte(shift: u32) -> $Key {
    if $NUMERIC {
        let byte = ups_shl64(vec2(0xffu, 0u), shift);
        return $restored($Key(byte.x, byte.y | 0x80000000u));
    }
    return $last();
}

// Compares two sortable keys.
fn $is_less(a: $Key, b: $Key) -> bool {
    return ups_less64(vec2(a[0], a[1]), vec2(b[0], b[1]));
}

// Subtracts sortable keys. Like the other arithmetic on them, this wraps.
fn $minus(a: $Key, b: $Key) -> $Key {
    let difference = ups_sub64(vec2(a[0], a[1]), vec2(b[0], b[1]));
    return $Key(difference.x, difference.y);
}

// Multiplies a sortable key by a word.
fn $times(key: $Key, factor: u32) -> $Key {
    let product = ups_mul64(vec2(key[0], key[1]), vec2(factor, 0u));
    return $Key(product.x, product.y);
}

// Shifts a sortable key left. `by` must be less than the key's width.
fn $shifted_up(key: $Key, by: u32) -> $Key {
    let shifted = ups_shl64(vec2(key[0], key[1]), by % 64u);
    return $Key(shifted.x, shifted.y);
}

fn $leading_zeros(key: $Key) -> u32 {
    return ups_leading_zeros64(vec2(key[0], key[1]));
}
