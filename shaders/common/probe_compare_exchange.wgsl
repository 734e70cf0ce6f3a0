// Counts the threads by compare-exchange, in workgroup memory and in a buffer. Safari 27.0 is reported not to
// build a kernel that calls it.

#needs UPS_THREADS

// The first word counts down from all ones, and the second gets the workgroup's own count.
@group(0) @binding(2) var<storage, read_write> ups_results: array<atomic<u32>>;

var<workgroup> ups_threads_seen: atomic<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_probe_compare_exchange(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&ups_threads_seen, 0u);
    }
    workgroupBarrier();
    // The exchange is weak, so it may fail even when no other thread got in first.
    var is_done = vec2(false);
    for (var attempt = 0u; attempt < 16u * UPS_THREADS && !all(is_done); attempt++) {
        if !is_done.x {
            let left = atomicLoad(&ups_results[0]);
            is_done.x = atomicCompareExchangeWeak(&ups_results[0], left, left - 1u).exchanged;
        }
        if !is_done.y {
            let seen = atomicLoad(&ups_threads_seen);
            is_done.y = atomicCompareExchangeWeak(&ups_threads_seen, seen, seen + 1u).exchanged;
        }
    }
    workgroupBarrier();
    if thread == 0u {
        atomicStore(&ups_results[1], atomicLoad(&ups_threads_seen));
    }
}
