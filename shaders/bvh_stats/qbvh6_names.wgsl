// The primitives that QBVH6 leaves name.
//
// A list may be long and shared, so the walk only covers its whole blocks, and a later kernel has a thread
// for each of those. `ups_cover` starts with the blocks as quads, and then as procedural entries.

#needs UPS_THREADS
#import bvh_stats/primitives

fn ups_first_listed(of_quads: bool) -> u32 {
    return select(ups_params.count_limit + 1u, 0u, of_quads);
}

fn ups_name_instance(block: u32) {
    ups_name(block, ups_word(block + 1u, 3u), 1u, 1u);
}

fn ups_name_quad(block: u32, times: u32) {
    let first = ups_word(block, 2u);
    let flags = ups_word(block, 3u);
    ups_name(block, first, 1u, times);
    if extractBits(flags, 16u, 6u) != 0u {
        ups_name(block, first + (flags & 0xffffu), 1u, times);
    }
}

// From `start` up to `end`, or to the block's last.
fn ups_name_entries(block: u32, start: u32, end: u32, times: u32) {
    for (var entry = start; entry < min(end, ups_word(block, 2u) & 15u); entry++) {
        ups_name(block, ups_word(block, 3u + entry), 1u, times);
    }
}

// `first` and `last` are each a block and an entry in it.
fn ups_name_list(of_quads: bool, first: vec2u, last: vec2u) {
    if !ups_checks_primitives() {
        return;
    }
    var whole = vec2u(first.x, last.x + 1u);
    if !of_quads {
        // Leaves share the blocks at their ends.
        whole = vec2u(first.x + 1u, last.x);
        ups_name_entries(first.x, first.y, select(UPS_NONE, last.y + 1u, first.x == last.x), 1u);
        ups_name_entries(last.x, 0u, select(last.y + 1u, 0u, first.x == last.x), 1u);
    }
    ups_add_cover(ups_first_listed(of_quads) + whole.x, ups_first_listed(of_quads) + whole.y, 1u);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_name_listed(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    ups_clear_digit(thread);
    workgroupBarrier();
    let block = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if block < ups_count() {
        let as_quad = ups_times_covered(ups_first_listed(true) + block);
        if as_quad > 0u {
            ups_name_quad(block, as_quad);
        }
        let as_entries = ups_times_covered(ups_first_listed(false) + block);
        if as_entries > 0u {
            ups_name_entries(block, 0u, UPS_NONE, as_entries);
        }
    }
    workgroupBarrier();
    ups_publish_digit(thread);
}
