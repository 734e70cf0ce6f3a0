// A template for atomic counters of up to four words, which hold a sum or, with one word, a maximum. An amount is a
// `vec4u`, low word first, and `at` is the index of a counter's first word.

#needs $atomics   // The name of an array of `atomic<u32>`, in storage or in workgroup memory.
#needs $GREATEST  // A `bool`: whether a counter keeps the greatest amount instead of the sum.
#needs UPS_COUNTER_WORDS
#import core/u64

// Combines two amounts as a counter would, without touching one.
fn $join(a: vec4u, b: vec4u) -> vec4u {
    let low = ups_add64(a.xy, b.xy);
    let high = ups_add64(ups_add64(a.zw, b.zw), vec2(u32(ups_less64(low, a.xy)), 0u));
    return select(vec4(low, high), max(a, b), $GREATEST);
}

// Adds `amount` to a counter, or raises the counter to it. A word to which nothing is added is not touched. Each
// carry takes an atomic of its own, so a sum is right only once all additions have finished.
fn $add(at: u32, amount: vec4u) {
    var carry = 0u;
    for (var word = 0u; word < UPS_COUNTER_WORDS; word++) { // unroll
        let addend = amount[word] + carry;
        carry = u32(addend < carry);
        if addend != 0u {
            if $GREATEST {
                // Most amounts raise no maximum, and a load does not queue up as an atomic does.
                if addend > atomicLoad(&$atomics[at + word]) {
                    atomicMax(&$atomics[at + word], addend);
                }
            } else {
                carry = u32(atomicAdd(&$atomics[at + word], addend) > ~addend);
            }
        }
    }
}

// Returns a counter's value and clears it. No other thread may use the counter meanwhile.
fn $take(at: u32) -> vec4u {
    var amount: vec4u;
    for (var word = 0u; word < UPS_COUNTER_WORDS; word++) { // unroll
        amount[word] = atomicLoad(&$atomics[at + word]);
        atomicStore(&$atomics[at + word], 0u);
    }
    return amount;
}
