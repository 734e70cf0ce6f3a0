// The tile tree: how a workgroup of a single-pass scan learns its *prefix*, the total of all earlier tiles.
//
// The workgroups share a tree of totals in device memory. A node of level 0 is the total of one tile, and a node of a
// higher level is the total of 32 nodes of the level below. Drawn with 4 children to a node instead of 32:
//
//   level 1   [    A    ] [    B    ] [   ...   ]
//   level 0    0  1  2  3  4  5  6  7  8  9 10 11      the prefix of tile 10 is A + B + 8 + 9
//
// A workgroup takes these steps:
//
// 1. It claims a tile, reduces it, and publishes the total as a node of level 0.
// 2. If that node is the last child of its parent, the workgroup combines the children and publishes the parent, and so
//    on upwards. In the drawing, tile 7 publishes B.
// 3. It combines the preceding siblings of its tile and of each of the tile's ancestors, which gives the prefix. These
//    are at most 4 * 31 nodes, and each has a thread to read it, so the workgroup needs at least 128 threads.
//
// In steps 2 and 3 a node may be late (see device/bounded_wait.wgsl). The workgroup then computes and publishes that
// node itself, from the node's children or from the late tile's input, and tries its own step again.
//
// In the classic decoupled look-back, which totals get combined with which depends on timing. Here that depends on
// position alone, so a node has the same bits whoever computes it, and a scan of floats is repeatable. No tile waits
// for another tile's prefix, either.
//
// The loop that drives these steps is in the kernel, because it reduces tiles in its own way. In outline:
//
//   var progress = ups_tree_claim_tile(..);
//   loop {
//       if progress.node is a tile:  total = load and reduce that tile, and set progress.loaded_tile
//       else:                        input = ups_tree_await_input(..)
//                                    if ups_agree_on_late() names a node: progress.node = ups_tree_fall_back(..), retry
//                                    total = reduce the threads' inputs, in thread order
//       if progress.node is the prefix: keep the total, else ups_tree_publish(progress, total)
//       progress = ups_tree_advance(progress)
//       if ups_tree_is_done(progress): break
//   }

// What a workgroup does when the total of a *tile* is late.
// - `redo`: it reads that tile's input and reduces it.
// - `defer`: for a scan in place, where the late tile's owner may be overwriting that input. The workgroup, which has
//   published its own total already, leaves its tile unscanned and exits. A second dispatch of the same kernel, with
//   the parameter `is_second` set, scans the deferred tiles. By then every tile's total is there, so none is late.
#choice late_tile: redo, defer

#needs UpsItem         // The type that is scanned, as an array of words.
#needs UPS_ITEM_WORDS  // The length of that array.
#needs ups_identity    // fn() -> UpsItem: the identity of the operator.
#needs UPS_NODE_WORDS  // The distance between nodes in memory, which is at least 2 * UPS_ITEM_WORDS.
#import workgroup/thread
#import workgroup/broadcast as ups_ticket: WORDS = 1u
#import device/bounded_wait

// ---- The shape of the tree ----

// A node has UPS_FAN children. With UPS_LEVELS levels, and up to UPS_FAN nodes in the top one, a dispatch has at most
// 2^UPS_TILE_BITS tiles. The scan's Rust code repeats the fan and the number of levels.
const UPS_FAN_BITS = 5u;
const UPS_FAN = 1u << UPS_FAN_BITS;
const UPS_LEVELS = 4u;
const UPS_TILE_BITS = UPS_FAN_BITS * UPS_LEVELS;
const UPS_TILE_MASK = (1u << UPS_TILE_BITS) - 1u;

struct UpsNode {
    level: u32,
    // The node's position among all the nodes of its level. At level 0 this is the tile.
    index: u32,
}

// The node of `level` that covers `tile`.
fn ups_ancestor(tile: u32, level: u32) -> UpsNode {
    return UpsNode(level, tile >> (UPS_FAN_BITS * level));
}

// Whether `node` has a parent, and is the last child of it.
fn ups_is_last_child(node: UpsNode) -> bool {
    return node.index % UPS_FAN == UPS_FAN - 1u && node.level + 1u < UPS_LEVELS;
}

// The last of the tiles that `node` covers. The workgroup of that tile is the one that normally publishes the node.
fn ups_last_tile(node: UpsNode) -> u32 {
    return ((node.index + 1u) << (UPS_FAN_BITS * node.level)) - 1u;
}

// ---- Nodes in memory ----
//
// WebGPU's atomics are relaxed, so a "ready" flag in one word says nothing about a value in another. Every word of a
// node therefore carries its own flag: the low half of the word is 16 bits of the item, and the high half is a *tag*
// that identifies the run of the plan that wrote it. A node is ready when all its words have this run's tag.
//
// Tags spare the tree a reset between runs. The buffer belongs to the plan, and every run overwrites every node, so a
// stale tag is never older than the previous run and cannot be mistaken for the current one when the tags wrap around.
//
// After a fallback two workgroups may write one node at once, and a reader may get some words from each. So all writers
// must agree to the bit. Where a compiler could break that, `allows_single_pass` in Rust rules this kernel out.

// The tag of a node that holds nothing. No run has this tag.
const UPS_NO_TAG = 0u;

// The ticket counter, in the space of one node, and then the nodes in post-order: each directly after its last child.
@group(0) @binding(7) var<storage, read_write> ups_nodes: array<atomic<u32>>;

// The index in `ups_nodes` of the first word of `node`.
fn ups_node_start(node: UpsNode) -> u32 {
    // Before it lie the lower nodes that end at the same tile, and all the nodes that end at an earlier tile.
    var earlier = node.level;
    for (var level = 0u; level < UPS_LEVELS; level++) { // unroll
        earlier += ups_ancestor(ups_last_tile(node), level).index;
    }
    return (1u + earlier) * UPS_NODE_WORDS;
}

fn ups_publish_node(node: UpsNode, tag: u32, item: UpsItem) {
    let start = ups_node_start(node);
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        atomicStore(&ups_nodes[start + 2u * word], tag | (item[word] & 0xffffu));
        atomicStore(&ups_nodes[start + 2u * word + 1u], tag | (item[word] >> 16u));
    }
}

// Polls `node` up to UPS_POLLS times. Returns whether it became ready, in which case `item` holds its total.
fn ups_poll_node(node: UpsNode, tag: u32, item: ptr<function, UpsItem>) -> bool {
    let start = ups_node_start(node);
    for (var poll = 0u; poll < UPS_POLLS; poll++) {
        // The XOR clears the high half of a word that has the right tag.
        var seen = 0u;
        for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
            let low = atomicLoad(&ups_nodes[start + 2u * word]) ^ tag;
            let high = atomicLoad(&ups_nodes[start + 2u * word + 1u]) ^ tag;
            seen |= low | high;
            (*item)[word] = low | (high << 16u);
        }
        if seen <= 0xffffu {
            return true;
        }
    }
    return false;
}

// Overwrites the nodes that `tile` would publish, for a tile that lies past the count in this run.
fn ups_invalidate_nodes(tile: u32) {
    for (var node = UpsNode(0u, tile); ; node = ups_ancestor(tile, node.level + 1u)) {
        ups_publish_node(node, UPS_NO_TAG, ups_identity());
        if !ups_is_last_child(node) {
            return;
        }
    }
}

// ---- Tickets ----
//
// A workgroup gets its tile from an atomic counter and not from its `workgroup_id`, so that all earlier tiles belong to
// workgroups that have started. The low UPS_TILE_BITS bits of a ticket are the tile, and the bits above count the runs.

// Draws the next ticket. A dispatch has a workgroup for every tile of the capacity, of which only `tiles` are live in
// this run. The surplus workgroups get UPS_NONE.
fn ups_draw_ticket(workgroup: u32, tiles: u32) -> u32 {
    if workgroup >= tiles {
        ups_invalidate_nodes(workgroup);
        return UPS_NONE;
    }
    let ticket = atomicAdd(&ups_nodes[0], 1u);
    if (ticket & UPS_TILE_MASK) == tiles - 1u {
        // Whoever draws the last tile advances the counter to tile 0 of the next run.
        atomicAdd(&ups_nodes[0], UPS_TILE_MASK + 1u - tiles);
    }
    return ticket;
}

// The tag of the run that `ticket` belongs to, in the high half of a word.
fn ups_tag(ticket: u32) -> u32 {
    return ((ticket >> UPS_TILE_BITS) + 1u) << 16u;
}

#if late_tile == redo
const UPS_DEFERS = false;

fn ups_take_ticket(workgroup: u32, tiles: u32) -> u32 {
    return ups_draw_ticket(workgroup, tiles);
}

fn ups_may_defer() -> bool {
    return false;
}

fn ups_defer(tile: u32) {}
#else
const UPS_DEFERS = true;

// For each tile, whether the first dispatch has left it to the second.
@group(0) @binding(8) var<storage, read_write> ups_deferred: array<u32>;

// The ticket that `tile` had in the first dispatch. With it, the second dispatch accepts the nodes of the first.
fn ups_former_ticket(tile: u32) -> u32 {
    return atomicLoad(&ups_nodes[0]) - (UPS_TILE_MASK + 1u) + tile;
}

// The first dispatch draws tickets. In the second, workgroup number i takes tile i if that was deferred.
fn ups_take_ticket(workgroup: u32, tiles: u32) -> u32 {
    if !ups_may_defer() {
        return select(UPS_NONE, ups_former_ticket(workgroup), workgroup < tiles && ups_deferred[workgroup] != 0u);
    }
    let ticket = ups_draw_ticket(workgroup, tiles);
    if ticket != UPS_NONE {
        ups_deferred[ticket & UPS_TILE_MASK] = 0u;
    }
    return ticket;
}

// Whether another dispatch follows this one.
fn ups_may_defer() -> bool {
    return ups_params.is_second == 0u;
}

// Leaves `tile` to the second dispatch. The workgroup must then exit without storing it.
fn ups_defer(tile: u32) {
    if ups_is_leader {
        ups_deferred[tile] = 1u;
    }
}
#endif

// ---- A workgroup's steps ----

// The prefix is computed as if it were a node of this level, just above the tree. It is never published.
const UPS_PREFIX_LEVEL = UPS_LEVELS;

// How far a workgroup has got. Every thread holds the same values.
struct UpsTreeProgress {
    // The workgroup's own tile, and the tag of this run.
    tile: u32,
    tag: u32,
    // The workgroup's own step: the level of the tile's ancestor that it must publish next, or UPS_PREFIX_LEVEL, or
    // more than that once it has its prefix.
    own_level: u32,
    // The node to compute now: that of the workgroup's own step or, in a fallback, a late one.
    node: UpsNode,
    // The tile whose items are in the threads' registers. A fallback may replace the workgroup's own.
    loaded_tile: u32,
}

// Claims one of the `tiles` live tiles for the workgroup whose `workgroup_id` is `workgroup`. The result's `tile` is
// UPS_NONE if this workgroup has nothing to do. All threads call this together, and it acts as a barrier.
fn ups_tree_claim_tile(workgroup: u32, tiles: u32) -> UpsTreeProgress {
    if ups_is_leader {
        ups_clear_late();
        ups_ticket_put(0u, ups_take_ticket(workgroup, tiles));
    }
    let ticket = ups_ticket_get()[0];
    let tile = ticket & UPS_TILE_MASK;
    return UpsTreeProgress(
        select(tile, UPS_NONE, ticket == UPS_NONE), ups_tag(ticket), 0u, ups_ancestor(tile, 0u), UPS_NONE,
    );
}

// The tile at which the current node ends or, for the prefix, the workgroup's own tile.
fn ups_tree_last_tile(progress: UpsTreeProgress) -> u32 {
    return select(ups_last_tile(progress.node), progress.tile, progress.node.level == UPS_PREFIX_LEVEL);
}

// Waits for this thread's input to the current node, whose level is above 0. Combining all threads' inputs in thread
// order gives the node's total. A thread without an input returns the identity, and one whose input is late reports it.
//
// `first_tile` lets a scan restart at a tile boundary: it is the last restart at or before `ups_tree_last_tile`, or 0.
// Nodes that end before it are left out. A node that straddles it needs no care, because the same rule has left the
// earlier tiles out of that node's total.
fn ups_tree_await_input(progress: UpsTreeProgress, first_tile: u32) -> UpsItem {
    // For a node of the tree, thread i reads child i.
    var wanted = UpsNode(progress.node.level - 1u, progress.node.index * UPS_FAN + ups_thread);
    var is_needed = ups_thread < UPS_FAN;
    if progress.node.level == UPS_PREFIX_LEVEL {
        // For the prefix, each UPS_FAN threads read the preceding siblings of one ancestor, the highest level first.
        let ancestor = ups_ancestor(progress.tile, (UPS_LEVELS - 1u - ups_thread / UPS_FAN) % UPS_LEVELS);
        wanted = UpsNode(ancestor.level, ancestor.index / UPS_FAN * UPS_FAN + ups_thread % UPS_FAN);
        is_needed = ups_thread < UPS_LEVELS * UPS_FAN && wanted.index < ancestor.index;
    }
    is_needed &= ups_last_tile(wanted) >= first_tile;
    var item = ups_identity();
    // For tests: in place, a stalled tile must still publish its total, so its readers pretend not to see it.
    let seems_late = ups_may_defer() && wanted.level == 0u && ups_is_stalled(wanted.index);
    if is_needed && (seems_late || !ups_poll_node(wanted, progress.tag, &item)) {
        ups_report_late(((wanted.level << UPS_TILE_BITS) | wanted.index) + 1u);
    }
    return item;
}

// Starts a fallback. `late` is what `ups_agree_on_late` returned, and the result is the node that it stands for, which
// the workgroup computes next. All threads call this together, and it acts as a barrier.
fn ups_tree_fall_back(late: u32) -> UpsNode {
    ups_note_fallback();
    ups_clear_late();
    workgroupBarrier();
    return UpsNode((late - 1u) >> UPS_TILE_BITS, (late - 1u) & UPS_TILE_MASK);
}

// Whether the current node is that of the workgroup's own step, and not one that it computes as a fallback.
fn ups_is_own_node(progress: UpsTreeProgress) -> bool {
    return (progress.node.level == progress.own_level)
        & (progress.node.index == ups_ancestor(progress.tile, progress.own_level).index);
}

// Publishes `total` as the current node, unless the workgroup has its prefix and was only reloading its own tile.
fn ups_tree_publish(progress: UpsTreeProgress, total: UpsItem) {
    // For tests: the owner of a stalled node withholds it, provided that another workgroup can compute it.
    let is_withheld = ups_is_stalled(progress.node.index) && ups_is_own_node(progress)
        && !(UPS_DEFERS && progress.own_level == 0u);
    if ups_is_leader && progress.own_level <= UPS_PREFIX_LEVEL && !is_withheld {
        ups_publish_node(progress.node, progress.tag, total);
    }
}

// Moves on once the current node is computed. After a node of its own, the workgroup goes to the parent if that is now
// complete, and otherwise to the prefix. After a fallback, it retries its own step. After the prefix, the current node
// is its own tile again, which it has to reload only if a fallback has replaced it. All threads call this together.
fn ups_tree_advance(progress: UpsTreeProgress) -> UpsTreeProgress {
    var next = progress;
    if ups_is_own_node(progress) {
        next.own_level = select(
            max(progress.own_level + 1u, UPS_PREFIX_LEVEL), progress.own_level + 1u, ups_is_last_child(progress.node),
        );
    } else {
        // Every thread must see the node that the leader has just published, or the retry would find it late again.
        storageBarrier();
    }
    next.node = ups_ancestor(progress.tile, select(0u, next.own_level, next.own_level <= UPS_PREFIX_LEVEL));
    return next;
}

// Whether the workgroup has its prefix, and its own tile in registers.
fn ups_tree_is_done(progress: UpsTreeProgress) -> bool {
    return (progress.own_level > UPS_PREFIX_LEVEL) & (progress.loaded_tile == progress.tile);
}
