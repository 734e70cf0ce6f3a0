// Atomic counters of 32 or 64 bits, which hold either a sum or a maximum. An amount is a `vec2u`, low word first, and
// `at` is always the index of a counter's first word.

#needs $atomics     // The name of an array of `atomic<u32>`, in storage or in workgroup memory.
#needs $WORDS       // The number of words in a counter: 1 or 2.
#needs $KEEPS_MOST  // A `bool`: whether a counter keeps the largest amount instead of the sum. It then has 32 bits.
#import core/u64

// Combines two amounts as a counter would, without touching one.
fn $join(a: vec2u, b: vec2u) -> vec2u {
    return select(ups_add64(a, b), max(a, b), $KEEPS_MOST) & vec2(~0u, ~0u * ($WORDS - 1u));
}

// Adds `amount` to a counter, or raises the counter to it. A 64-bit sum takes two atomics, so it is right only once all
// additions have finished.
fn $add(at: u32, amount: vec2u) {
    if $KEEPS_MOST {
        atomicMax(&$atomics[at], amount.x);
    } else if $WORDS == 1u {
        atomicAdd(&$atomics[at], amount.x);
    } else {
        // The old low word tells whether this addition carries into the high word.
        let high = ups_add64(vec2(atomicAdd(&$atomics[at], amount.x), 0u), amount).y;
        if high != 0u {
            atomicAdd(&$atomics[at + 1u], high);
        }
    }
}

fn $get(at: u32) -> vec2u {
    var amount: vec2u;
    for (var word = 0u; word < $WORDS; word++) { // unroll
        amount[word] = atomicLoad(&$atomics[at + word]);
    }
    return amount;
}

fn $clear(at: u32) {
    for (var word = 0u; word < $WORDS; word++) { // unroll
        atomicStore(&$atomics[at + word], 0u);
    }
}
