// Finds the primitives that the leaves of a QBVH6 tree reference, for the check in primitives.wgsl.
// qbvh6_lists.wgsl describes the blocks.
//
// Every item of a leaf's list has a primitive index of its own. A list may be very long and be shared by many
// slots, so a thread of the walk cannot go through it. Instead:
//
// 1. The walk records the list's range of blocks in the difference array `ups_cover`.
// 2. After a prefix sum, ups_reference_list_blocks has a thread for each block. It learns how many lists cover its
//    block, and counts the block's primitives that many times.
//
// For this, `ups_cover` starts with a place for each block as a quad, followed by a place for each block as
// procedural entries. Each of the two parts has one extra place at its end.

#needs UPS_THREADS
#import bvh_stats/primitives

// Returns the place of block 0 in the part of `ups_cover` for quads, or in the part for procedural entries.
fn ups_blocks_start(of_quads: bool) -> u32 {
    return select(ups_params.count_limit + 1u, 0u, of_quads);
}

// An instance takes two blocks, and its index is word 3 of the second.
fn ups_reference_instance(block: u32) {
    ups_count_references(block, ups_word(block + 1u, 3u), 1u, 1u);
}

// Counts a quad's first triangle, and its second if it has one.
fn ups_reference_quad(block: u32, times: u32) {
    let first = ups_word(block, 2u);
    let flags = ups_word(block, 3u);
    ups_count_references(block, first, 1u, times);
    if extractBits(flags, 16u, 6u) != 0u {
        ups_count_references(block, first + (flags & 0xffffu), 1u, times);
    }
}

// Counts a block's procedural entries from `start` up to `end`, or as far as the block has entries.
fn ups_reference_entries(block: u32, start: u32, end: u32, times: u32) {
    for (var entry = start; entry < min(end, ups_word(block, 2u) & 15u); entry++) {
        ups_count_references(block, ups_word(block, 3u + entry), 1u, times);
    }
}

// Records a whole list during the walk. `first` and `last` each hold a block in x and an entry of that block in y.
fn ups_reference_list(of_quads: bool, first: vec2u, last: vec2u) {
    if !ups_checks_primitives() {
        return;
    }
    var whole = vec2u(first.x, last.x + 1u);
    if !of_quads {
        // A procedural list may share its first and last blocks with other leaves, so its entries in those two are
        // counted here. Only the blocks between them are left to the later kernel.
        whole = vec2u(first.x + 1u, last.x);
        ups_reference_entries(first.x, first.y, select(UPS_NONE, last.y + 1u, first.x == last.x), 1u);
        ups_reference_entries(last.x, 0u, select(last.y + 1u, 0u, first.x == last.x), 1u);
    }
    ups_add_cover(ups_blocks_start(of_quads) + whole.x, ups_blocks_start(of_quads) + whole.y, 1u);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_reference_list_blocks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    ups_clear_digit(thread);
    workgroupBarrier();
    let block = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if block < ups_count() {
        let as_quad = ups_times_covered(ups_blocks_start(true) + block);
        if as_quad > 0u {
            ups_reference_quad(block, as_quad);
        }
        let as_entries = ups_times_covered(ups_blocks_start(false) + block);
        if as_entries > 0u {
            ups_reference_entries(block, 0u, UPS_NONE, as_entries);
        }
    }
    workgroupBarrier();
    ups_publish_digit(thread);
}
