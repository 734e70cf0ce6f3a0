// One level of a breadth-first walk, with a thread for each slot of each node of the level.
//
// It knows nothing of a node's bytes. A format has UPS_WIDTH slots a node, reports the faults that
// it meets with ups_fault and a leaf's primitives with ups_name, and gives:
//
//   fn ups_root() -> UpsChild                        also notes what the host needs for root_area
//   fn ups_child(node: u32, slot: u32) -> UpsChild
//   fn ups_has_slot(node: u32, slot: u32) -> bool
//   fn ups_is_childless(node: u32) -> bool
//   fn ups_is_empty_scene(root: u32) -> bool
//
// Which of two slots claims a shared node is a race, so nothing may depend on it: both slots count
// in full, and a node is opened without regard to its parent.

#needs UPS_THREADS, UPS_WIDTH, UPS_MARKS, UPS_SIGNATURE
#import bvh_stats/format/*
#import workgroup/broadcast/* as ups_level_nodes: WORDS = 1u
#import workgroup/broadcast/* as ups_claimed_start: WORDS = 1u

// UPS_MARKS bits for each block.
@group(0) @binding(4) var<storage, read_write> ups_marks: array<atomic<u32>>;
// Even levels fill it from the front and odd ones from the back. No node enters twice, so two
// levels never meet.
@group(0) @binding(5) var<storage, read_write> ups_queue: array<u32>;

var<workgroup> ups_leaves: atomic<u32>;
var<workgroup> ups_claimed: atomic<u32>;

fn ups_queue_index(depth: u32, rank: u32) -> u32 {
    return select(rank, ups_params.count_limit - 1u - rank, depth % 2u == 1u);
}

// Where the report counts a level's inner nodes. Its leaves are in the next word.
fn ups_level(depth: u32) -> u32 {
    return ups_params.report_at + UPS_REPORT_LEVELS + 2u * depth;
}

fn ups_open(rank: u32, slot: u32) -> UpsChild {
    if ups_params.depth == 0u {
        return ups_root();
    }
    let node = ups_queue[ups_queue_index(ups_params.depth, rank)];
    if !ups_has_slot(node, slot) {
        if slot == 0u && ups_is_childless(node) && !(ups_params.depth == 1u && ups_is_empty_scene(node)) {
            ups_fault(UPS_FAULT_CHILDLESS_NODE, node);
        }
        return UpsChild();
    }
    ups_tally(UPS_SUM_CHILDREN, 1u);
    if ups_params.depth == ups_params.depth_limit {
        ups_fault(UPS_FAULT_TOO_DEEP, node);
        return UpsChild();
    }
    return ups_child(node, slot);
}

fn ups_measure(child: UpsChild) {
    if child.kind == UPS_INNER {
        // The host adds the root's area.
        if ups_params.depth > 0u {
            ups_tally_area(UPS_SUM_NODE_AREA, child.area);
        }
        return;
    }
    atomicAdd(&ups_leaves, 1u);
    ups_tally(UPS_SUM_ITEMS, child.contents.items);
    ups_tally(UPS_SUM_TRIANGLES, child.contents.triangles);
    ups_tally(UPS_SUM_LEAF_BLOCKS, child.contents.blocks);
    ups_tally(UPS_SUM_USED_WORDS, child.contents.used_words);
    ups_tally_area(UPS_SUM_LEAF_AREA, child.area);
    ups_tally_area(UPS_SUM_WEIGHTED_AREA, ups_times(child.area, ups_real(f32(child.weight), 0)));
}

// Whether the mark is new. Every claimant of a block but one is a fault, and its entries together are
// one claimant, so the count does not depend on who comes first.
fn ups_mark(block: u32, mark: u32) -> bool {
    let bit = block * UPS_MARKS;
    let marks = atomicOr(&ups_marks[bit / 32u], 1u << (bit % 32u + mark));
    let earlier = extractBits(marks, bit % 32u, UPS_MARKS);
    let is_new = extractBits(earlier, mark, 1u) == 0u;
    let joins_entries = is_new && mark >= UPS_MARK_ENTRIES && (earlier >> UPS_MARK_ENTRIES) != 0u;
    if earlier != 0u && !joins_entries {
        ups_fault(UPS_FAULT_REACHED_TWICE, block);
    }
    return is_new;
}

// Marks both ends of the child, and tells whether this is the first slot to reach it.
fn ups_claim_child(child: UpsChild) -> bool {
    if child.last_block != child.block || child.last_mark != child.mark {
        ups_mark(child.last_block, child.last_mark);
    }
    return ups_mark(child.block, child.mark);
}

// Appends the workgroup's new nodes to the next level, with one global atomic.
fn ups_enqueue(thread: u32, is_new: bool, node: u32) {
    var rank = 0u;
    if is_new {
        rank = atomicAdd(&ups_claimed, 1u);
    }
    workgroupBarrier();
    if thread == 0u {
        let claimed = atomicExchange(&ups_claimed, 0u);
        if claimed > 0u {
            ups_claimed_start_put(0u, atomicAdd(&ups_report[ups_level(ups_params.depth + 1u)], claimed));
        }
    }
    let start = ups_claimed_start_get()[0];
    if is_new {
        ups_queue[ups_queue_index(ups_params.depth + 1u, start + rank)] = node;
    }
}

fn ups_sign_report() {
    ups_note(UPS_REPORT_SIGNATURE, UPS_SIGNATURE);
    ups_note(UPS_REPORT_BLOCKS, ups_count());
    ups_note(UPS_REPORT_BLOCK_SIZE, 4u * UPS_BLOCK_WORDS);
    ups_note(UPS_REPORT_SPATIAL_SPLITS, ups_params.spatial_splits);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_walk_level(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        ups_level_nodes_put(0u, atomicLoad(&ups_report[ups_level(ups_params.depth)]));
        atomicStore(&ups_leaves, 0u);
        atomicStore(&ups_claimed, 0u);
        if ups_params.depth == 0u {
            ups_sign_report();
        }
    }
    ups_clear_digit(thread);
    let slots = select(ups_level_nodes_get()[0] * UPS_WIDTH, 1u, ups_params.depth == 0u);
    let start = (ups_params.first_workgroup + group.x) * UPS_THREADS;
    if start >= slots {
        return;
    }

    for (var first = start; first < slots; first += ups_params.workgroups * UPS_THREADS) {
        let index = first + thread;
        var child = UpsChild();
        if index < slots {
            child = ups_open(index / UPS_WIDTH, index % UPS_WIDTH);
        }
        var is_first = false;
        if child.kind != UPS_UNREADABLE {
            ups_measure(child);
            is_first = ups_claim_child(child);
        }
        ups_enqueue(thread, is_first && child.kind == UPS_INNER, child.block);
    }

    ups_publish_digit(thread);
    if thread == 0u {
        atomicAdd(&ups_report[ups_level(ups_params.depth + 1u) + 1u], atomicLoad(&ups_leaves));
    }
}
