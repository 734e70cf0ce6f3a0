// Looks among a thread's keys for the floats that can tie with a key of other bits.

#import radix_sort/elements
#import workgroup/tile

fn ups_may_any_tie(keys: array<UpsKey, UPS_ITEMS>) -> bool {
    var may_tie = false;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        may_tie |= ups_key_may_tie(keys[i]);
    }
    return may_tie;
}
