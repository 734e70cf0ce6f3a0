// Ranks every key exactly, so that ties are in order from the start.

fn ups_rank_keys() {
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_slots[i] = ups_rank(ups_digit_values[i]);
    }
}

fn ups_settle_ties() {}
