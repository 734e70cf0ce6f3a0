// For tests: makes every UPS_STALL_EVERY-th tile look late, and counts the fallbacks.

#import workgroup/thread

override UPS_STALL_EVERY: u32;

@group(0) @binding(15) var<storage, read_write> ups_fallbacks: atomic<u32>;

const UPS_IS_STRESSED = true;

fn ups_is_stalled(tile: u32) -> bool {
    return (tile + 1u) % UPS_STALL_EVERY == 0u;
}

fn ups_note_fallback() {
    if ups_is_leader {
        atomicAdd(&ups_fallbacks, 1u);
    }
}
