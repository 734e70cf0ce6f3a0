// Lists a sort's short segments by size class, as `class_table.wgsl` describes. This is a counting sort in three
// dispatches: one clears the table, one counts each class, and one writes the list. The order within a class follows
// the atomics, and does not affect the result.

#needs UPS_THREADS, UPS_ITEMS
#import core/count
#import radix_sort/local/class_table
#import core/bounds

// The class table, bound for writing.
@group(0) @binding(12) var<storage, read_write> ups_class_counters: array<atomic<u32>>;

var<workgroup> ups_class_counts: array<atomic<u32>, UPS_CLASSES>;
// Where this workgroup's segments of each class go in the list.
var<workgroup> ups_class_places: array<u32, UPS_CLASSES>;

// A segment's class, and its rank among this workgroup's segments of that class. The class is UPS_NONE for a segment
// that the local sort does not take.
struct UpsClassed {
    size_class: u32,
    rank: u32,
}

fn ups_segment_index(group: vec3u, thread: u32, i: u32) -> u32 {
    return ((ups_params.first_workgroup + group.x) * UPS_ITEMS + i) * UPS_THREADS + thread;
}

// Classifies this thread's segments, and counts them in `ups_class_counts`. It ends with a barrier.
fn ups_classify(group: vec3u, thread: u32) -> array<UpsClassed, UPS_ITEMS> {
    if thread < UPS_CLASSES {
        atomicStore(&ups_class_counts[thread], 0u);
    }
    workgroupBarrier();
    let count = ups_count();
    var lens: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let index = ups_segment_index(group, thread, i);
        let segment = ups_segment(min(index, ups_params.segments - 1u), count);
        lens[i] = select(0u, segment.len, index < ups_params.segments);
    }
    // A segment of one element is in order already, so it is listed only if it has to be copied to an output.
    let shortest = 2u - ups_params.always_moves;
    var classed: array<UpsClassed, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        classed[i].size_class = UPS_NONE;
        if lens[i] >= shortest && lens[i] <= ups_params.short_length {
            classed[i].size_class = ups_class_of(lens[i]);
            classed[i].rank = atomicAdd(&ups_class_counts[classed[i].size_class], 1u);
        }
    }
    workgroupBarrier();
    return classed;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_clear_classes(@builtin(local_invocation_index) thread: u32) {
    if thread <= UPS_LIVE_ELEMENTS {
        atomicStore(&ups_class_counters[thread], select(0u, ups_count(), thread == UPS_LIVE_ELEMENTS));
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_classes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    ups_classify(group, thread);
    if thread < UPS_CLASSES {
        atomicAdd(&ups_class_counters[thread], atomicLoad(&ups_class_counts[thread]));
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_list_classes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let classed = ups_classify(group, thread);
    if thread < UPS_CLASSES && atomicLoad(&ups_class_counts[thread]) > 0u {
        var place = atomicAdd(&ups_class_counters[UPS_LISTED_SO_FAR + thread], atomicLoad(&ups_class_counts[thread]));
        for (var smaller = 0u; smaller < thread; smaller++) {
            place += atomicLoad(&ups_class_counters[smaller]);
        }
        ups_class_places[thread] = place;
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if classed[i].size_class != UPS_NONE {
            ups_listed[ups_class_places[classed[i].size_class] + classed[i].rank] = ups_segment_index(group, thread, i);
        }
    }
}
