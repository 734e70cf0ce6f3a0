// The first kernel of the BVH statistics. It zeroes the report, and the marks with which walk.wgsl records the
// blocks that it has reached. Each thread clears one word of each.

#needs UPS_THREADS
#import bvh_stats/tree

@group(0) @binding(4) var<storage, read_write> ups_marks: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_clear(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if index < UPS_REPORT_WORDS {
        ups_write_report(index, 0u);
    }
    if index < arrayLength(&ups_marks) {
        ups_marks[index] = 0u;
    }
}
