// An item is just a value.

fn ups_identity() -> UpsItem {
    return ups_value_identity();
}

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    return ups_value_combine(a, b);
}
