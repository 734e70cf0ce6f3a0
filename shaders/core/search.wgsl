// Binary search for a partition point, like `std::partition_point` in C++.

#needs $Probe      // The type of the value that is searched for.
#needs $is_before  // fn(index: u32, probe: Probe) -> bool: true for the indices below some point, and false from there.

// Returns the first index from `first` on for which `$is_before` is false, or `end` if there is none below `end`. The
// number of steps depends only on the length, so neighbouring threads do not diverge, and a constant length unrolls.
fn $search(first: u32, end: u32, probe: $Probe) -> u32 {
    var low = first;
    for (var len = end - min(first, end); len > 0u; len /= 2u) {
        let half = len - len / 2u;
        low += select(0u, half, $is_before(low + half - 1u, probe));
    }
    return low;
}
