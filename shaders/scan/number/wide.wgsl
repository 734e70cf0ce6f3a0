// Arithmetic on u64, i64 and f64, as a low and a high word.

#needs UpsValue, UPS_IS_FLOAT
#import core/arithmetic/*

fn ups_as_value(number: vec2u) -> UpsValue {
    return UpsValue(number.x, number.y);
}

fn ups_zero_number() -> UpsValue {
    return UpsValue(0u, select(0u, ups_params.zero_sign, UPS_IS_FLOAT));
}

fn ups_one_number() -> UpsValue {
    return ups_as_value(UPS_ONE);
}

fn ups_extreme_number(highest: bool) -> UpsValue {
    return ups_as_value(select(UPS_LEAST, UPS_GREATEST, highest));
}

fn ups_sum_of(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_as_value(ups_add(vec2(a[0], a[1]), vec2(b[0], b[1])));
}

fn ups_product_of(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_as_value(ups_mul(vec2(a[0], a[1]), vec2(b[0], b[1])));
}

fn ups_extreme_of(a: UpsValue, b: UpsValue, lower: bool) -> UpsValue {
    return ups_as_value(ups_extreme(vec2(a[0], a[1]), vec2(b[0], b[1]), !lower));
}
