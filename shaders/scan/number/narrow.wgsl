// Arithmetic on u32, i32 and f32. It has no branches on the data, which FXC is slow to compile.

#needs UpsValue, UPS_IS_SIGNED, UPS_IS_FLOAT, UPS_SIGN_BIT, UPS_HAS_FAST_MATH
#import core/float_flip

const UPS_F32_INFINITY = 0x7f800000u;

// Hides a float from a compiler with fast math, which may otherwise regroup or drop operations,
// and do so differently in two copies of the same code.
fn ups_pinned_value(number: f32) -> UpsValue {
    return UpsValue(bitcast<u32>(number) ^ select(0u, ups_params.zero, UPS_HAS_FAST_MATH != 0u));
}

fn ups_zero_number() -> UpsValue {
    return UpsValue(select(0u, ups_params.zero_sign, UPS_IS_FLOAT));
}

fn ups_one_number() -> UpsValue {
    if UPS_IS_FLOAT {
        return ups_pinned_value(1.0);
    }
    return UpsValue(1u);
}

fn ups_extreme_number(highest: bool) -> UpsValue {
    if UPS_IS_FLOAT {
        return UpsValue(select(UPS_F32_INFINITY | UPS_SIGN_BIT, UPS_F32_INFINITY, highest));
    }
    return UpsValue(select(0u, ~0u, highest) ^ select(0u, UPS_SIGN_BIT, UPS_IS_SIGNED));
}

fn ups_sum_of(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_IS_FLOAT {
        return ups_pinned_value(bitcast<f32>(a[0]) + bitcast<f32>(b[0]));
    }
    return UpsValue(a[0] + b[0]);
}

fn ups_product_of(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_IS_FLOAT {
        return ups_pinned_value(bitcast<f32>(a[0]) * bitcast<f32>(b[0]));
    }
    return UpsValue(a[0] * b[0]);
}

// Floats are compared as bits, since compilers drop NaN from `min` and may flush subnormals.
fn ups_extreme_of(a: UpsValue, b: UpsValue, lower: bool) -> UpsValue {
    if !UPS_IS_SIGNED {
        return UpsValue(select(max(a[0], b[0]), min(a[0], b[0]), lower));
    }
    let flips = vec2(ups_float_flip(a[0], UPS_IS_FLOAT), ups_float_flip(b[0], UPS_IS_FLOAT)) >> vec2(1u);
    let ordered = bitcast<vec2i>(vec2(a[0], b[0]) ^ flips);
    let is_nan = vec2(UPS_IS_FLOAT) & ((vec2(a[0], b[0]) & vec2(~UPS_SIGN_BIT)) > vec2(UPS_F32_INFINITY));
    return UpsValue(select(b[0], a[0], is_nan.x | (((ordered.x < ordered.y) == lower) & !is_nan.y)));
}
