// Makes ups_workgroup_scan a sum of UpsItem, a `u32` or a vector of them.

fn ups_identity() -> UpsItem {
    return UpsItem();
}

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    return a + b;
}
