// Binary search. `$is_before(index, probe)` holds for the indices up to some point, and for no other.

#needs $Probe, $is_before

// That point, from `first` up to and including `end`. The number of steps depends on the length alone,
// so neighbouring threads stay together and a constant length unrolls.
fn $search(first: u32, end: u32, probe: $Probe) -> u32 {
    var low = first;
    for (var len = end - min(first, end); len > 0u; len /= 2u) {
        let half = len - len / 2u;
        low += select(0u, half, $is_before(low + half - 1u, probe));
    }
    return low;
}
