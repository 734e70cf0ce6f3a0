// Ranks every digit exactly, so that ties are in order from the start.

#needs $ITEMS, $rank

fn $ranks(digits: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    var ranks: array<u32, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        ranks[i] = $rank(digits[i]);
    }
    return ranks;
}

fn $settle(slots: ptr<function, array<u32, $ITEMS>>, digits: array<u32, $ITEMS>) {}
