// The operator behind run-length encoding: how many runs have ended, and where the next starts.

#needs UpsValue

fn ups_value_identity() -> UpsValue {
    return UpsValue();
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    return UpsValue(a[0] + b[0], max(a[1], b[1]));
}
