// The main kernel of the BVH statistics. A dispatch handles one level of a breadth-first walk, with a thread for
// each child slot of each inner node on that level. Each thread
//
// 1. takes its node from the queue, and asks the format to read the child in its slot;
// 2. adds the child's area and contents to the workgroup's sums (see tally.wgsl);
// 3. claims the child by setting a bit in `ups_marks`. A bit that was set already is a fault, and ends a cycle;
// 4. appends the child to the next level's queue, if it is an inner node that no other slot has claimed.
//
// The workgroup then adds its sums to the report. The dispatch for level 0 has a single slot, which leads to the
// root. crates/bvh-stats/src/kernels.rs lists the kernels that run before and after the walk.
//
// This file knows nothing about a node's bytes. That is left to a file in format/, which has UPS_WIDTH slots per
// node, reports the faults that it finds with ups_fault, reports each leaf's primitives with ups_count_references,
// and defines:
//
//   fn ups_root() -> UpsChild                        reads the root, and copies its box to the report
//   fn ups_child(node: u32, slot: u32) -> UpsChild   reads the child in a slot that is not empty
//   fn ups_has_slot(node: u32, slot: u32) -> bool    whether the slot is not empty
//   fn ups_is_childless(node: u32) -> bool           whether all the slots are empty
//   fn ups_is_empty_scene(root: u32) -> bool         whether a childless root is a valid, empty tree
//
// When two slots lead to one node, a race decides which of them claims it. The report must have the same bits on
// every run, so nothing may depend on the winner: both slots count in full, and a node's children are read without
// regard to its parent.

#needs UPS_THREADS, UPS_WIDTH, UPS_MARKS, UPS_SIGNATURE
#import bvh_stats/format/*
#import workgroup/broadcast as ups_level_nodes: WORDS = 1u
#import workgroup/broadcast as ups_claimed_start: WORDS = 1u

// UPS_MARKS bits for each block, which record how it has been reached. tree.wgsl lists them.
@group(0) @binding(4) var<storage, read_write> ups_marks: array<atomic<u32>>;
// The inner nodes of this level and of the next. Even levels fill the array from the front and odd levels from the
// back. It has a word for every block and no node is queued twice, so the two ends never meet.
@group(0) @binding(5) var<storage, read_write> ups_queue: array<u32>;

// The leaves that this workgroup has found, and the inner nodes that it has claimed in the current round.
var<workgroup> ups_leaves: atomic<u32>;
var<workgroup> ups_claimed: atomic<u32>;

fn ups_queue_index(depth: u32, rank: u32) -> u32 {
    return select(rank, ups_params.count_limit - 1u - rank, depth % 2u == 1u);
}

// Returns the word of the report that counts a level's inner nodes, which is also the length of that level's queue.
// The next word counts the level's leaves.
fn ups_level(depth: u32) -> u32 {
    return ups_params.report_at + UPS_REPORT_LEVELS + 2u * depth;
}

// Reads the child in one slot of the level's `rank`-th node. If the slot is empty or cannot be followed, the
// result's kind is UPS_UNREADABLE.
fn ups_read_slot(rank: u32, slot: u32) -> UpsChild {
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

// Adds a child to the workgroup's sums.
fn ups_measure(child: UpsChild) {
    if child.kind == UPS_INNER {
        // The root's area is left out, because the host computes it in f64.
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
    ups_tally_area(UPS_SUM_WEIGHTED_AREA, ups_real_mul(child.area, ups_real(f32(child.weight), 0)));
}

// Sets one mark of a block, and returns whether it was clear before.
//
// Every claim of a block except the first is a fault. Leaves may share a block of procedural entries, so all the
// claims of different entries count as a single claim of the block. This way the number of faults does not depend
// on which thread comes first.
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

// Marks the start and the end of a child, and returns whether this slot is the first to reach its start.
fn ups_claim_child(child: UpsChild) -> bool {
    if child.last_block != child.block || child.last_mark != child.mark {
        ups_mark(child.last_block, child.last_mark);
    }
    return ups_mark(child.block, child.mark);
}

// Appends the workgroup's new nodes to the next level's queue, with one global atomic. Every thread must call it.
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

// Writes the fields that the host needs in order to recognise and decode the report.
fn ups_describe_tree() {
    ups_write_report(UPS_REPORT_SIGNATURE, UPS_SIGNATURE);
    ups_write_report(UPS_REPORT_BLOCKS, ups_count());
    ups_write_report(UPS_REPORT_BLOCK_SIZE, 4u * UPS_BLOCK_WORDS);
    ups_write_report(UPS_REPORT_SPATIAL_SPLITS, ups_params.spatial_splits);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_walk_level(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        ups_level_nodes_put(0u, atomicLoad(&ups_report[ups_level(ups_params.depth)]));
        atomicStore(&ups_leaves, 0u);
        atomicStore(&ups_claimed, 0u);
        if ups_params.depth == 0u {
            ups_describe_tree();
        }
    }
    ups_clear_digit(thread);
    let slots = select(ups_level_nodes_get()[0] * UPS_WIDTH, 1u, ups_params.depth == 0u);
    let start = (ups_params.first_workgroup + group.x) * UPS_THREADS;
    if start >= slots {
        return;
    }

    // Rust can only guess the size of a level, so the workgroups stride over as many slots as there are.
    for (var first = start; first < slots; first += ups_params.workgroups * UPS_THREADS) {
        let index = first + thread;
        var child = UpsChild();
        if index < slots {
            child = ups_read_slot(index / UPS_WIDTH, index % UPS_WIDTH);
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
