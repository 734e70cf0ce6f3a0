// The digits that Onesweep sorts by: those of the keys, or those of their buckets.

#needs UPS_DIGIT_BITS
#import radix_sort/route/*

const UPS_RADIX = 1u << UPS_DIGIT_BITS;

struct UpsDigit {
    shift: u32,
    mask: u32,
}

fn ups_digits() -> u32 {
    return ups_div_ceil(select(UPS_BUCKET_BITS, ups_params.bits, ups_route() == UPS_BY_DIGITS), UPS_DIGIT_BITS);
}

fn ups_digit(index: u32) -> UpsDigit {
    let below = UPS_DIGIT_BITS * index;
    if ups_route() == UPS_BY_DIGITS {
        return UpsDigit(ups_params.low_bit + below, ups_low_bits(ups_params.bits - below) % UPS_RADIX);
    }
    let top = select(ups_params.low_bit + ups_params.bits, 32u, ups_route() == UPS_BY_CURVE);
    return UpsDigit(top - UPS_BUCKET_BITS + below, UPS_RADIX - 1u);
}

// This function and the next take a canonical key.
fn ups_digit_of_key(digit: UpsDigit, key: UpsKey) -> u32 {
    return ups_key_ordered(key, digit.shift)[0] & digit.mask;
}

fn ups_digit_on_curve(digit: UpsDigit, key: UpsKey) -> u32 {
    return (ups_height_on_curve(key) >> digit.shift) & digit.mask;
}

fn ups_digit_value(digit: UpsDigit, key: UpsKey) -> u32 {
    if ups_route() == UPS_BY_CURVE {
        return ups_digit_on_curve(digit, ups_key_canonical(key));
    }
    return ups_digit_of_key(digit, ups_key_canonical(key));
}
