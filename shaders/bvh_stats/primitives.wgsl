// Checks that the leaves reference every primitive exactly once, if the caller has asked for that.
//
// A single leaf may reference a range of billions of primitives, so it cannot visit them. `ups_cover` is a
// difference array instead:
//
// 1. During the walk, each leaf adds 1 at the start of its range and subtracts 1 at the end.
// 2. Rust runs an exclusive prefix sum over the array. The word after each place then holds the number of ranges
//    that cover that place.
// 3. ups_validate_primitives, with a thread per primitive, reports those that are covered never or more than once.

#needs UPS_THREADS
#import bvh_stats/tally

// The places of the primitives start at `primitives_start`. A format may use the places before that for ranges of
// its own, as qbvh6_primitives.wgsl does.
@group(0) @binding(7) var<storage, read_write> ups_cover: array<atomic<u32>>;

fn ups_checks_primitives() -> bool {
    return ups_params.cover_at != UPS_NONE;
}

// Records that the places from `start` up to `end` are covered `times` more times.
fn ups_add_cover(start: u32, end: u32, times: u32) {
    if start < end {
        atomicAdd(&ups_cover[ups_params.cover_at + start], times);
        atomicSub(&ups_cover[ups_params.cover_at + end], times);
    }
}

// Returns how many ranges cover `place`. This is valid only after the prefix sum.
fn ups_times_covered(place: u32) -> u32 {
    return atomicLoad(&ups_cover[ups_params.cover_at + place + 1u]);
}

// Records that `block`, which the walk reaches `times` times, references `count` primitives from `first` on. A
// reference past the last primitive is a fault of that block.
fn ups_count_references(block: u32, first: u32, count: u32, times: u32) {
    if !ups_checks_primitives() {
        return;
    }
    let start = min(first, ups_params.primitives);
    let within = min(count, ups_params.primitives - start);
    if within < count {
        ups_fault(UPS_FAULT_PRIMITIVE_OUT_OF_RANGE, block);
    }
    ups_add_cover(ups_params.primitives_start + start, ups_params.primitives_start + start + within, times);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_validate_primitives(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    ups_clear_digit(thread);
    workgroupBarrier();
    let primitive = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if primitive < ups_params.primitives {
        let times = ups_times_covered(ups_params.primitives_start + primitive);
        if times == 0u {
            ups_fault(UPS_FAULT_MISSING_PRIMITIVE, primitive);
        } else if times > 1u && ups_params.spatial_splits == 0u {
            ups_fault(UPS_FAULT_REPEATED_PRIMITIVE, primitive);
        }
    }
    workgroupBarrier();
    ups_publish_digit(thread);
}
