// Arithmetic on u64 and i64, as a low and a high word.

#needs UpsValue, UPS_IS_SIGNED, UPS_SIGN_BIT
#import core/u64

fn ups_as_value(number: vec2u) -> UpsValue {
    return UpsValue(number.x, number.y);
}

fn ups_sign_flip() -> vec2u {
    return vec2(0u, select(0u, UPS_SIGN_BIT, UPS_IS_SIGNED));
}

fn ups_zero_number() -> UpsValue {
    return UpsValue(0u, 0u);
}

fn ups_one_number() -> UpsValue {
    return UpsValue(1u, 0u);
}

fn ups_extreme_number(highest: bool) -> UpsValue {
    return ups_as_value(vec2(select(0u, ~0u, highest)) ^ ups_sign_flip());
}

fn ups_sum_of(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_as_value(ups_add64(vec2(a[0], a[1]), vec2(b[0], b[1])));
}

fn ups_product_of(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_as_value(ups_mul64(vec2(a[0], a[1]), vec2(b[0], b[1])));
}

fn ups_extreme_of(a: UpsValue, b: UpsValue, lower: bool) -> UpsValue {
    let keeps_a = ups_less64(vec2(a[0], a[1]) ^ ups_sign_flip(), vec2(b[0], b[1]) ^ ups_sign_flip()) == lower;
    return ups_as_value(select(vec2(b[0], b[1]), vec2(a[0], a[1]), keeps_a));
}
