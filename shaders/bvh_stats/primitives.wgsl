// Counts how often the leaves name each primitive.
//
// A leaf may name billions, so it only adds to `ups_cover` where its range starts, and takes away where it
// ends. After an exclusive scan, the word after a place holds how many ranges cover that place.

#needs UPS_THREADS
#import bvh_stats/tally

// The primitives' places start at `first_name`. A format may keep ranges of its own before them.
@group(0) @binding(7) var<storage, read_write> ups_cover: array<atomic<u32>>;

fn ups_checks_primitives() -> bool {
    return ups_params.cover_at != UPS_NONE;
}

fn ups_add_cover(start: u32, end: u32, times: u32) {
    if start < end {
        atomicAdd(&ups_cover[ups_params.cover_at + start], times);
        atomicSub(&ups_cover[ups_params.cover_at + end], times);
    }
}

fn ups_times_covered(place: u32) -> u32 {
    return atomicLoad(&ups_cover[ups_params.cover_at + place + 1u]);
}

// `block` names `count` primitives from `first` on, and is reached that many `times`.
fn ups_name(block: u32, first: u32, count: u32, times: u32) {
    if !ups_checks_primitives() {
        return;
    }
    let start = min(first, ups_params.primitives);
    let within = min(count, ups_params.primitives - start);
    if within < count {
        ups_fault(UPS_FAULT_PRIMITIVE_OUT_OF_RANGE, block);
    }
    ups_add_cover(ups_params.first_name + start, ups_params.first_name + start + within, times);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_judge_primitives(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    ups_clear_digit(thread);
    workgroupBarrier();
    let primitive = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if primitive < ups_params.primitives {
        let times = ups_times_covered(ups_params.first_name + primitive);
        if times == 0u {
            ups_fault(UPS_FAULT_MISSING_PRIMITIVE, primitive);
        } else if times > 1u && ups_params.spatial_splits == 0u {
            ups_fault(UPS_FAULT_REPEATED_PRIMITIVE, primitive);
        }
    }
    workgroupBarrier();
    ups_publish_digit(thread);
}
