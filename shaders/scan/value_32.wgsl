// Arithmetic for value_number.wgsl on u32, i32 and f32.

const UPS_INFINITY = 0x7f800000u;

// Hides a float from a compiler with fast math, which may otherwise regroup or drop operations,
// and do so differently in two copies of the same code.
fn ups_pin(number: f32) -> UpsValue {
    return UpsValue(bitcast<u32>(number) ^ select(0u, ups_params.zero, UPS_HAS_FAST_MATH != 0u));
}

fn ups_small_number(number: u32) -> UpsValue {
    if UPS_KIND == UPS_FLOAT {
        return ups_pin(f32(number));
    }
    return UpsValue(number);
}

fn ups_extreme(highest: bool) -> UpsValue {
    if UPS_KIND == UPS_FLOAT {
        return UpsValue(select(UPS_INFINITY | UPS_SIGN, UPS_INFINITY, highest));
    }
    return UpsValue(select(0u, ~0u, highest) ^ select(0u, UPS_SIGN, UPS_KIND == UPS_SIGNED));
}

fn ups_add(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_KIND == UPS_FLOAT {
        return ups_pin(bitcast<f32>(a[0]) + bitcast<f32>(b[0]));
    }
    return UpsValue(a[0] + b[0]);
}

fn ups_multiply(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_KIND == UPS_FLOAT {
        return ups_pin(bitcast<f32>(a[0]) * bitcast<f32>(b[0]));
    }
    return UpsValue(a[0] * b[0]);
}

// Floats are compared as bits, since compilers drop NaN from `min` and may flush subnormals.
fn ups_rank(bits: u32) -> u32 {
    let flips_all = UPS_KIND == UPS_FLOAT && bits >= UPS_SIGN;
    return bits ^ select(select(UPS_SIGN, 0u, UPS_KIND == UPS_UNSIGNED), ~0u, flips_all);
}

fn ups_is_less(a: UpsValue, b: UpsValue) -> bool {
    return ups_rank(a[0]) < ups_rank(b[0]);
}

fn ups_is_nan(value: UpsValue) -> bool {
    return UPS_KIND == UPS_FLOAT && (value[0] & ~UPS_SIGN) > UPS_INFINITY;
}
