// In numeric order, a NaN or -0 ties with keys of other bits. Onesweep takes its digits from the keys'
// canonical forms. The quickest kernels cannot keep the order of such ties, and step aside where there are some.

#import radix_sort/elements
#import workgroup/tile

fn ups_may_any_tie(keys: array<UpsKey, UPS_ITEMS>) -> bool {
    var may_tie = false;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        may_tie |= ups_key_may_tie(keys[i]);
    }
    return may_tie;
}

fn ups_canonical_keys(keys: array<UpsKey, UPS_ITEMS>) -> array<UpsKey, UPS_ITEMS> {
    var canonical: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        canonical[i] = ups_key_canonical(keys[i]);
    }
    return canonical;
}
