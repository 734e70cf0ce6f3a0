// Arithmetic for value_number.wgsl on u32, i32 and f32.

const UPS_INFINITY = 0x7f800000u;

fn ups_one() -> UpsValue {
    return UpsValue(select(1u, bitcast<u32>(1.0f), UPS_KIND == UPS_FLOAT));
}

fn ups_extreme(highest: bool) -> UpsValue {
    switch UPS_KIND {
        case UPS_UNSIGNED: { return UpsValue(select(0u, ~0u, highest)); }
        case UPS_SIGNED: { return UpsValue(select(UPS_SIGN, ~UPS_SIGN, highest)); }
        default: { return UpsValue(select(UPS_INFINITY | UPS_SIGN, UPS_INFINITY, highest)); }
    }
}

fn ups_add(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_KIND == UPS_FLOAT {
        return UpsValue(bitcast<u32>(bitcast<f32>(a[0]) + bitcast<f32>(b[0])));
    }
    return UpsValue(a[0] + b[0]);
}

fn ups_multiply(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_KIND == UPS_FLOAT {
        return UpsValue(bitcast<u32>(bitcast<f32>(a[0]) * bitcast<f32>(b[0])));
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
