// Exact sums in the array of atomics `$atomics`. Each word takes an atomic addition, and the thread whose
// addition wraps carries into the next word. So the words are right once all threads have finished.

#needs $atomics, UPS_SUM_WORDS, UPS_SUM_FLAGS
#import core/u64

// `at` is the sum's first word.
fn $add(at: u32, amount: vec3u) {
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

fn $get(at: u32) -> vec3u {
    var sum: vec3u;
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        sum[word] = atomicLoad(&$atomics[at + word]);
    }
    return sum;
}
