// The maximum of each of UPS_CLAIMS unsigned numbers of UPS_CLAIM_WORDS words, the lowest word first.

#needs UpsValue, UPS_CLAIMS, UPS_CLAIM_WORDS

// Of the numbers that they stand for; see ordinal.wgsl.
override UPS_IS_SIGNED: bool;
override UPS_IS_FLOAT: bool;

fn ups_value_identity() -> UpsValue {
    return UpsValue();
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    var highest: UpsValue;
    for (var claim = 0u; claim < UPS_CLAIMS; claim++) { // unroll
        var is_less = false;
        for (var word = 0u; word < UPS_CLAIM_WORDS; word++) { // unroll
            let at = claim * UPS_CLAIM_WORDS + word;
            is_less = (a[at] < b[at]) | ((a[at] == b[at]) & is_less);
        }
        for (var word = 0u; word < UPS_CLAIM_WORDS; word++) { // unroll
            let at = claim * UPS_CLAIM_WORDS + word;
            highest[at] = select(a[at], b[at], is_less);
        }
    }
    return highest;
}
