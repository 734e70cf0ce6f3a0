// Converts between keys and *ordinals*. A key's ordinal is the unsigned integer of the same size that orders as the key
// does, in the direction that the caller asked for. Both are elements, as in core/element.wgsl.
//
// Parameters, from `OrdinalParams` in Rust:
// - `flip`: a mask that is XORed into the key. It flips the sign bit of a signed type, and then all bits for a
//   descending order.
// - `infinity`: the bits of +inf in the keys' format, if they are floats.

#import core/element
#import core/float_order
#import core/u64

// Whether the keys are floats.
override UPS_ORDERS_FLOATS: bool = false;
// Whether floats are in numeric order, rather than in the total order. See core/float_order.wgsl.
override UPS_IS_NUMERIC: bool = false;

// The greatest ordinal, which no key orders after.
const UPS_LAST_ORDINAL = UPS_MASK;
// All of a key's bits but the sign. As a float, this is the NaN that represents all NaNs.
const UPS_BELOW_SIGN = UPS_MASK & ~UPS_SIGN;

// Turns a float into a signed integer that follows the total order, and leaves an integer as it is. The function is its
// own inverse.
fn ups_as_if_signed(key: vec2u) -> vec2u {
    let top_word = key[UPS_WORDS - 1u] << ((64u - UPS_BITS) % 32u);
    return key ^ (vec2(ups_float_flip(top_word, UPS_ORDERS_FLOATS)) & UPS_BELOW_SIGN);
}

// Returns the ordinal of `key`. Keys that tie have the same ordinal.
fn ups_ordinal(key: vec2u) -> vec2u {
    var canonical = key;
    if UPS_IS_NUMERIC {
        let magnitude = key & UPS_BELOW_SIGN;
        canonical = select(key, vec2u(), ups_is_zero(magnitude));
        canonical = select(canonical, UPS_BELOW_SIGN, ups_less64(ups_params.infinity & UPS_MASK, magnitude));
    }
    return (ups_as_if_signed(canonical) ^ ups_params.flip) & UPS_MASK;
}

// Returns a key that has `ordinal`. In numeric order, both zeros come back as +0, and all NaNs as the same NaN.
fn ups_key_of(ordinal: vec2u) -> vec2u {
    return ups_as_if_signed((ordinal ^ ups_params.flip) & UPS_MASK);
}
