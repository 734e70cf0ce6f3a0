// An item is just a value.

#needs UpsValue, ups_value_identity, ups_value_combine

// naga writes invalid SPIR-V where two aliases of one array type meet.
alias UpsItem = UpsValue;

fn ups_identity() -> UpsItem {
    return ups_value_identity();
}

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    return ups_value_combine(a, b);
}
