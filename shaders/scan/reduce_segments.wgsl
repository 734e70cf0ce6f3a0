// Reduces segments of any length, a thread each. Earlier dispatches have built a pyramid, in which a
// node is the total of 2^fan_bits consecutive items of the level below. So a thread combines fewer than
// twice that many on each level, however long its segment is, and wherever the others lie.

#needs UPS_THREADS
#import core/bounds
#import core/count
#import scan/partials
#import scan/element/*
#import scan/outcome/*
#import scan/climb as ups_elements: read = ups_load_element
#import scan/climb as ups_nodes: read = ups_load_partial

// The items of a level that are left to combine, between the totals of all before and after them.
struct UpsClimb {
    first: u32,
    end: u32,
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
    let start = ups_unless_empty(ups_initial(), span.len == 0u);
    var climb = ups_elements_climb(UpsClimb(span.first, span.first + span.len, start, ups_identity()), 0u);
    for (var level = 0u; climb.first < climb.end; level++) {
        climb = ups_nodes_climb(climb, ups_params.level_starts[level / 4u][level % 4u]);
    }
    ups_put_outcome(segment, ups_combine(climb.left, climb.right), span.first);
}
