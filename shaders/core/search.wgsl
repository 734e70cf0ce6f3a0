// Binary search. `$is_before(index, probe)` holds for the indices up to some point, and for no other.

#needs $Probe, $is_before

// That point, from `first` up to and including `end`.
fn $search(first: u32, end: u32, probe: $Probe) -> u32 {
    var low = first;
    var high = end;
    while low < high {
        let middle = low + (high - low) / 2u;
        if $is_before(middle, probe) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}
