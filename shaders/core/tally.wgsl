// Adds a thread's entries to the bins of a histogram. When many entries fall in one bin, their atomics queue up behind
// each other. So a thread can first add up all its entries that share the first entry's bin, and deposit them together.

#needs $ITEMS    // The number of entries in each thread.
#needs $JOINS    // A `bool`: whether to add up equal bins first.
#needs $join     // fn(a: vec2u, b: vec2u) -> vec2u: combines two amounts.
#needs $deposit  // fn(bin: u32, amount: vec2u): adds an amount to a bin, usually by an atomic.
#import core/words

struct $Entry {
    // False for an entry to skip, such as padding.
    counts: bool,
    bin: u32,
    // A number of up to 64 bits, low word first.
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
