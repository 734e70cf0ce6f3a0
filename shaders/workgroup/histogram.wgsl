// A histogram in workgroup memory. The caller puts a barrier between clearing and adding, and another between adding
// and reading.

#needs $BINS  // The number of bins.
#import workgroup/thread

var<workgroup> $counts: array<atomic<u32>, $BINS>;

const $CLEARED_EACH = ($BINS + UPS_THREADS - 1u) / UPS_THREADS;

// Zeroes the counts. All threads must call this, as each clears a share.
fn $clear() {
    for (var i = 0u; i < $CLEARED_EACH; i++) { // unroll
        if ups_striped(i) < $BINS {
            atomicStore(&$counts[ups_striped(i)], 0u);
        }
    }
}

// Counts one more in `bin`, and returns the previous count. That is a unique rank within the bin, in no particular
// order.
fn $add(bin: u32) -> u32 {
    return atomicAdd(&$counts[bin], 1u);
}

fn $count(bin: u32) -> u32 {
    return atomicLoad(&$counts[bin]);
}
