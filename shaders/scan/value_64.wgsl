// Arithmetic for value_number.wgsl on u64 and i64, as a low and a high word.

fn ups_sign_flip() -> u32 {
    return select(0u, UPS_SIGN, UPS_KIND == UPS_SIGNED);
}

fn ups_small_number(number: u32) -> UpsValue {
    return UpsValue(number, 0u);
}

fn ups_extreme(highest: bool) -> UpsValue {
    let word = select(0u, ~0u, highest);
    return UpsValue(word, word ^ ups_sign_flip());
}

fn ups_add(a: UpsValue, b: UpsValue) -> UpsValue {
    let low = a[0] + b[0];
    return UpsValue(low, a[1] + b[1] + u32(low < a[0]));
}

fn ups_multiply_high(a: u32, b: u32) -> u32 {
    let x = vec2(a & 0xffffu, a >> 16u);
    let y = vec2(b & 0xffffu, b >> 16u);
    let middle = x[1] * y[0] + ((x[0] * y[0]) >> 16u);
    let carried = x[0] * y[1] + (middle & 0xffffu);
    return x[1] * y[1] + (middle >> 16u) + (carried >> 16u);
}

fn ups_multiply(a: UpsValue, b: UpsValue) -> UpsValue {
    return UpsValue(a[0] * b[0], ups_multiply_high(a[0], b[0]) + a[0] * b[1] + a[1] * b[0]);
}

fn ups_is_less(a: UpsValue, b: UpsValue) -> bool {
    return select((a[1] ^ ups_sign_flip()) < (b[1] ^ ups_sign_flip()), a[0] < b[0], a[1] == b[1]);
}

fn ups_is_nan(value: UpsValue) -> bool {
    return false;
}
