// An item is just a value.

#needs UpsValue, ups_value_combine

// naga writes invalid SPIR-V where two aliases of one array type meet.
alias UpsItem = UpsValue;

// The word at which the caller's total starts.
const UPS_TOTAL_FROM = 0u;

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    return ups_value_combine(a, b);
}
