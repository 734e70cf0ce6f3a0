// A key's ordinal is the unsigned number of its size that orders as it does. Both travel as elements.
// It takes the parameters of `OrdinalParams`.

#import core/element
#import core/float_flip
#import core/u64

override UPS_ORDERS_FLOATS: bool = false;
// Whether -0 equals +0, and every NaN is the largest float.
override UPS_IS_NUMERIC: bool = false;

const UPS_LAST_ORDINAL = UPS_MASK;
const UPS_BELOW_SIGN = UPS_MASK & ~UPS_SIGN;

// It is its own inverse.
fn ups_as_if_signed(key: vec2u) -> vec2u {
    let top_word = key[UPS_WORDS - 1u] << ((64u - UPS_BITS) % 32u);
    return key ^ (vec2(ups_float_flip(top_word, UPS_ORDERS_FLOATS)) & UPS_BELOW_SIGN);
}

fn ups_ordinal(key: vec2u) -> vec2u {
    var plain = key;
    if UPS_IS_NUMERIC {
        let size = key & UPS_BELOW_SIGN;
        plain = select(key, vec2u(), ups_is_zero(size));
        plain = select(plain, UPS_BELOW_SIGN, ups_less64(ups_params.infinity & UPS_MASK, size));
    }
    return (ups_as_if_signed(plain) ^ ups_params.flip) & UPS_MASK;
}

// In numeric order that is one NaN for all of them, and +0 for both zeros.
fn ups_key_of(ordinal: vec2u) -> vec2u {
    return ups_as_if_signed((ordinal ^ ups_params.flip) & UPS_MASK);
}
