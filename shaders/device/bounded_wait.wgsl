// The bounded wait and its fallback, which device/tile_tree.wgsl and device/look_back.wgsl share.
//
// WebGPU does not promise that a workgroup makes progress while another one spins, so waiting for another workgroup's
// result without a limit can hang the device. Upsweep follows Smith, Levien and Owens, "Decoupled Fallback" (2025):
//
// 1. The workgroup calls `ups_clear_late`, and passes a barrier.
// 2. Each thread polls for the value that it needs, at most UPS_POLLS times. If the value has not arrived by then, it
//    is *late*, and the thread names it with `ups_report_late`.
// 3. All threads call `ups_agree_on_late`, which picks one of the late values, if there is any.
// 4. The *fallback*: the whole workgroup computes that value by itself, and starts again at step 1.
//
// So a workgroup finishes even if every other one is suspended. `Variant::bounded_wait` in Rust configures this file.

// Tiles are rarely late on a real device, so the tests choose `forced` to exercise the fallback. Users get `none`.
#choice stall: none, forced

#needs UPS_POLLS  // How many times a thread polls before it gives up.
#import workgroup/vote as ups_late: word = ups_late

// The highest number that a thread has reported, or zero if nothing is late.
var<workgroup> ups_late: atomic<u32>;

fn ups_clear_late() {
    atomicStore(&ups_late, 0u);
}

// Reports a late value. `number` identifies it in whatever way the caller likes, but must not be zero.
fn ups_report_late(number: u32) {
    atomicMax(&ups_late, number);
}

// Returns the highest number that any thread reported, or zero, as a uniform value. All threads call this together,
// and it acts as a barrier.
fn ups_agree_on_late() -> u32 {
    return ups_late_outcome();
}

// ---- Hooks for the tests, which compile to nothing in a user's kernels ----

#if stall == forced
#import workgroup/thread

// One tile in this many is treated as late.
override UPS_STALL_EVERY: u32;

// Counts the fallbacks, so that a test can assert that some ran.
@group(0) @binding(15) var<storage, read_write> ups_fallbacks: atomic<u32>;

// Whether the kernel should go out of its way to take its rare branches.
const UPS_IS_STRESSED = true;

// Whether `tile` must be treated as late, even if its value has arrived.
fn ups_is_stalled(tile: u32) -> bool {
    return (tile + 1u) % UPS_STALL_EVERY == 0u;
}

// Records that this workgroup has taken a fallback.
fn ups_note_fallback() {
    if ups_is_leader {
        atomicAdd(&ups_fallbacks, 1u);
    }
}
#else
const UPS_IS_STRESSED = false;

fn ups_is_stalled(tile: u32) -> bool {
    return false;
}

fn ups_note_fallback() {}
#endif
