// Counts in workgroup memory. The caller puts a barrier between clearing, adding and reading.

#needs $BINS
#import workgroup/thread

var<workgroup> $counts: array<atomic<u32>, $BINS>;

fn $clear() {
    for (var bin = ups_thread; bin < $BINS; bin += UPS_THREADS) {
        atomicStore(&$counts[bin], 0u);
    }
}

// Returns a rank within the bin, in no particular order.
fn $add(bin: u32) -> u32 {
    return atomicAdd(&$counts[bin], 1u);
}

fn $count(bin: u32) -> u32 {
    return atomicLoad(&$counts[bin]);
}
