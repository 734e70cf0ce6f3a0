// Counters of `$WORDS` words each, low word first, in the array of atomics `$atomics`. They add up the
// amounts that they are given or, if `$KEEPS_MOST`, keep the largest.

#needs $atomics, $WORDS, $KEEPS_MOST
#import core/u64

fn $join(a: vec2u, b: vec2u) -> vec2u {
    return select(ups_add64(a, b), max(a, b), $KEEPS_MOST) & vec2(~0u, ~0u * ($WORDS - 1u));
}

// `at` is the counter's first word.
fn $add(at: u32, amount: vec2u) {
    if $KEEPS_MOST {
        atomicMax(&$atomics[at], amount.x);
    } else if $WORDS == 1u {
        atomicAdd(&$atomics[at], amount.x);
    } else {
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
