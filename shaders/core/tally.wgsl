// Hands the amounts of a thread's entries that count to `$deposit(bin, amount)`. If `$JOINS`, all that
// share the first one's bin go together, so that equal values do not queue for one atomic.

#needs $ITEMS, $JOINS, $join, $deposit
#import core/words

struct $Entry {
    counts: bool,
    bin: u32,
    amount: vec2u,
}

fn $tally(entries: array<$Entry, $ITEMS>) {
    let first = select(UPS_NONE, entries[0].bin, entries[0].counts);
    var joined = vec2u();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        if entries[i].counts {
            if $JOINS & (entries[i].bin == first) {
                joined = $join(joined, entries[i].amount);
            } else {
                $deposit(entries[i].bin, entries[i].amount);
            }
        }
    }
    if $JOINS & entries[0].counts {
        $deposit(first, joined);
    }
}
