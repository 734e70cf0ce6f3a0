// One level of a refit, which gives every node a new box and keeps the tree's shape. It follows the build's schedule in
// levels.wgsl: a workgroup takes the pairs that one tile stored, with a thread for each pair.
//
// 1. A leaf gets its primitive's box, and a node whose children an earlier level has refitted gets their union.
// 2. The other nodes' children are in this tile. In each round, a pair whose two nodes are known publishes their union
//    in workgroup memory, where the parent finds it in the next round.
//
// A leaf whose primitive is no longer valid keeps its old box, so that the tree stays sound, and is marked as absent.

#needs UPS_THREADS
#import core/count
#import bvh/nodes
#import bvh/primitives
#import bvh/build/levels
#import workgroup/thread
#import workgroup/broadcast as ups_bvh_header: WORDS = 1u
#import workgroup/vote as ups_bvh_busy: word = ups_bvh_busy_round

// The number of absent leaves, which is zero between runs.
@group(0) @binding(5) var<storage, read_write> ups_absent: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> ups_left_out: array<u32>;

// The union of each thread's pair, and the round in which it was published, or UPS_NONE.
var<workgroup> ups_bvh_unions: array<UpsBvhNode, UPS_THREADS>;
var<workgroup> ups_bvh_published: array<atomic<u32>, UPS_THREADS>;
// The last round after which some thread was still waiting.
var<workgroup> ups_bvh_busy_round: atomic<u32>;

struct UpsBvhRefitted {
    node: UpsBvhNode,
    // The thread that holds the node's children, or UPS_NONE if the node is finished.
    waits_for: u32,
}

fn ups_bvh_refitted_leaf(old: UpsBvhNode) -> UpsBvhNode {
    let primitive = old.primitive & ~UPS_BVH_ABSENT;
    let box = ups_bvh_box_of(primitive);
    if box.is_valid & (primitive < ups_count()) {
        return UpsBvhNode(box.lower, UPS_BVH_LEAF, box.upper, primitive);
    }
    atomicAdd(&ups_absent[0], 1u);
    return UpsBvhNode(old.lower, UPS_BVH_LEAF, old.upper, primitive | UPS_BVH_ABSENT);
}

// Does step 1 for one node. It leaves the header alone, and any node whose children are out of range.
fn ups_bvh_start_refit(index: u32, tile: UpsBvhTile, leaves: u32) -> UpsBvhRefitted {
    var refitted = UpsBvhRefitted(ups_bvh_load_node(index), UPS_NONE);
    let children = refitted.node.children;
    if children == UPS_BVH_LEAF {
        refitted.node = ups_bvh_refitted_leaf(refitted.node);
    } else if (index != 1u) & (children > index) & (children < 2u * leaves - 1u) & (leaves > 0u) {
        if children / 2u > tile.first_pair {
            refitted.node = ups_bvh_parent(ups_bvh_load_node(children), ups_bvh_load_node(children + 1u), children);
        } else {
            refitted.waits_for = tile.first_pair - children / 2u;
        }
    }
    return refitted;
}

// Finishes a node if its children's union was published before this round.
fn ups_bvh_continue_refit(refitted: UpsBvhRefitted, round: u32) -> UpsBvhRefitted {
    if refitted.waits_for != UPS_NONE && atomicLoad(&ups_bvh_published[refitted.waits_for]) < round {
        return UpsBvhRefitted(ups_bvh_unions[refitted.waits_for], UPS_NONE);
    }
    return refitted;
}

fn ups_bvh_refit_tile(tile: UpsBvhTile, leaves: u32) {
    // The root's tile has one more pair than merges: the root with the header.
    let has_pair = ups_thread < tile.merges + u32(tile.is_root);
    let first = 2u * (tile.first_pair - ups_thread);
    var left = UpsBvhRefitted(UpsBvhNode(), UPS_NONE);
    var right = left;
    if has_pair {
        left = ups_bvh_start_refit(first, tile, leaves);
        right = ups_bvh_start_refit(first + 1u, tile, leaves);
    }
    atomicStore(&ups_bvh_published[ups_thread], UPS_NONE);
    if ups_is_leader {
        atomicStore(&ups_bvh_busy_round, 0u);
    }
    workgroupBarrier();

    var is_waiting = has_pair;
    for (var round = 1u; round <= UPS_BVH_MAX_HEIGHT + 1u; round++) {
        if is_waiting {
            left = ups_bvh_continue_refit(left, round);
            right = ups_bvh_continue_refit(right, round);
            is_waiting = (left.waits_for & right.waits_for) != UPS_NONE;
            if is_waiting {
                atomicStore(&ups_bvh_busy_round, round);
            } else {
                ups_bvh_unions[ups_thread] = ups_bvh_parent(left.node, right.node, first);
                atomicStore(&ups_bvh_published[ups_thread], round);
            }
        }
        if ups_bvh_busy_outcome() != round {
            break;
        }
    }
    if has_pair {
        ups_bvh_store_node(first, left.node);
        // Other workgroups of this dispatch may be reading the header.
        if first != 0u {
            ups_bvh_store_node(first + 1u, right.node);
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_refit(@builtin(workgroup_id) group: vec3u, builtins: UpsBuiltins) {
    ups_enter(builtins);
    if ups_is_leader {
        ups_bvh_header_put(0u, min(ups_bvh_load_node(1u).children, ups_params.node_capacity / 2u));
    }
    let leaves = ups_bvh_header_get()[0];
    let clusters = ups_bvh_clusters_of_level(leaves);
    let first_tile = ups_params.first_workgroup + group.x;
    for (var index = first_tile; index < ups_bvh_tiles(clusters); index += ups_params.workgroups) {
        ups_bvh_refit_tile(ups_bvh_tile(clusters, index), leaves);
    }

    // The root's workgroup reports the count. The barrier is for the absent leaves that its own threads have added.
    storageBarrier();
    if ups_is_leader & (ups_bvh_tiles(clusters) == 1u) & (first_tile == 0u) {
        let present = leaves - atomicExchange(&ups_absent[0], 0u);
        if ups_params.left_out_at != UPS_NONE {
            ups_left_out[ups_params.left_out_at] = ups_count() - present;
        }
    }
}
