// A sum of u32 that stops at the highest.

#needs UpsValue

fn ups_value_identity() -> UpsValue {
    return UpsValue();
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    return UpsValue(a[0] + min(b[0], ~a[0]));
}
