// Reduces segments of any lengths, with one thread for each. The segments may come in any order and may overlap.
//
// Earlier dispatches of lines.wgsl have built a pyramid over the input, in the array of partials. Each node is the
// total of 2^fan_bits consecutive items of the level below. A thread then answers a range query on it, as on a segment
// tree:
//
//   1. It combines the elements at both ends of its segment that do not fill a whole node.
//   2. It moves up to the nodes that cover the rest, and does the same there, until nothing is left.
//
// So it combines fewer than 2 * 2^fan_bits items on each level, however long the segment is.

#needs UPS_THREADS
#import core/bounds
#import core/count
#import scan/load
#import scan/partials
#import reduce/result
#import reduce/pyramid_level as ups_elements: read = ups_load_element
#import reduce/pyramid_level as ups_nodes: read = ups_load_partial

// A thread's progress up the pyramid.
struct UpsClimb {
    // The range of the current level that is still to be combined.
    first: u32,
    end: u32,
    // The totals of the parts of the segment before and after that range. They stay apart to keep the order.
    left: UpsItem,
    right: UpsItem,
}

@compute @workgroup_size(UPS_THREADS)
fn ups_reduce_segments(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let segment = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if segment >= ups_params.segments {
        return;
    }
    let span = ups_segment(segment, ups_count());
    let start = ups_positive_if_empty(ups_initial(), span.len == 0u);
    var climb = ups_elements_climb(UpsClimb(span.first, span.first + span.len, start, ups_identity()), 0u);
    for (var level = 0u; climb.first < climb.end; level++) {
        climb = ups_nodes_climb(climb, ups_params.level_starts[level / 4u][level % 4u]);
    }
    ups_store_line_result(segment, ups_combine(climb.left, climb.right), span.first);
}
