// Lets many threads add to the multi-word sums of exact_sum.wgsl at once. This is a template, because
// add_exactly.wgsl keeps sums both in workgroup memory and in a storage buffer. `$atomics` is the array of atomic
// words that holds them.
//
// Each word of a sum gets an atomic addition of its own, and the thread whose addition wraps around carries 1 into
// the next word. A sum is therefore right only once all threads have finished.

#needs $atomics, UPS_SUM_WORDS
#import core/u64
#import scatter_nd/exact_sum

// Adds `amount` to the sum whose first word is `at`.
#if scatter_exact_term == bfloat
fn $add(at: u32, amount: UpsSum) {
    var words = amount;
    words[0] &= ~UPS_LOW_FLAGS;
    // Few words change: the ones that extend a negative term become zeros as soon as a carry reaches them.
    var carry = 0u;
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        let addend = words[word] + carry;
        carry &= u32(addend == 0u);
        if addend != 0u {
            carry = u32(atomicAdd(&$atomics[at + word], addend) > ~addend);
        }
    }
    if (amount[0] & UPS_LOW_FLAGS) != 0u {
        atomicOr(&$atomics[at], amount[0] & UPS_LOW_FLAGS);
    }
}
#else
fn $add(at: u32, amount: UpsSum) {
    let carry = u32(atomicAdd(&$atomics[at], amount.x) > ~amount.x);
    var upper = ups_add64(vec2(amount.y, amount.z & ~UPS_SUM_FLAGS), vec2(carry, 0u));
    if upper.x != 0u {
        upper.y += u32(atomicAdd(&$atomics[at + 1u], upper.x) > ~upper.x);
    }
    if UPS_SUM_WORDS == 3u && upper.y != 0u {
        atomicAdd(&$atomics[at + 2u], upper.y);
    }
    if (amount.z & UPS_SUM_FLAGS) != 0u {
        atomicOr(&$atomics[at + 2u], amount.z & UPS_SUM_FLAGS);
    }
}
#endif

// Returns the sum whose first word is `at`.
fn $get(at: u32) -> UpsSum {
    var sum: UpsSum;
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        sum[word] = atomicLoad(&$atomics[at + word]);
    }
    return sum;
}
