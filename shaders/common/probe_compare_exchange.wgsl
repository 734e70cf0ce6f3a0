// A probe that tests whether compare-exchange works on this device. Safari 27.0 is reported not to compile any kernel
// that uses it. Every thread changes one counter in a buffer and one in workgroup memory, and the host checks the
// totals.

#needs UPS_THREADS

// Word 0 starts as all ones, and each thread subtracts 1 from it. Word 1 receives the count from workgroup memory.
@group(0) @binding(2) var<storage, read_write> ups_results: array<atomic<u32>>;

var<workgroup> ups_threads_seen: atomic<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_probe_compare_exchange(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&ups_threads_seen, 0u);
    }
    workgroupBarrier();
    // The exchange is weak, so it may fail even when no other thread has interfered. The retries allow for that.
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
