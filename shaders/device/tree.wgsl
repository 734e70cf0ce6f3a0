// The tree of totals through which the tiles of a single-pass scan talk. A node of level 0 is the
// total of one tile, and a node above is the total of 32 nodes below. So a node's bits do not
// depend on who computes it or when, and whoever misses one may compute and publish it.
//
// Atomics order nothing but their own word, so each word of a node holds half a word of the item
// and the tag of the run that wrote it. A reader may get its words from different writers, so all
// writers must agree to the bit: see `allows_single_pass` in Rust. Tags spare the tree a reset between
// runs: it is the plan's own memory, and every run overwrites every node, so a stale tag is always
// the previous one.

#needs UpsItem, UPS_ITEM_WORDS, ups_identity, UPS_NODE_WORDS
#import workgroup/thread
#import device/late

const UPS_FAN_BITS = 5u;
const UPS_FAN = 1u << UPS_FAN_BITS;
const UPS_LEVELS = 4u;
const UPS_TILE_BITS = UPS_FAN_BITS * UPS_LEVELS;
const UPS_TILE_MASK = (1u << UPS_TILE_BITS) - 1u;
const UPS_NO_TAG = 0u;

// The ticket counter, then the nodes in the order in which they complete.
@group(0) @binding(7) var<storage, read_write> ups_nodes: array<atomic<u32>>;

struct UpsNode {
    level: u32,
    index: u32,
}

// Hands out the tiles in the order in which workgroups start. The bits above count the runs.
// The workgroups past `tiles` get UPS_NONE.
fn ups_draw_ticket(workgroup: u32, tiles: u32) -> u32 {
    if workgroup >= tiles {
        ups_forget(workgroup);
        return UPS_NONE;
    }
    let ticket = atomicAdd(&ups_nodes[0], 1u);
    if (ticket & UPS_TILE_MASK) == tiles - 1u {
        atomicAdd(&ups_nodes[0], UPS_TILE_MASK + 1u - tiles);
    }
    return ticket;
}

// The ticket that `tile` had in the dispatch before this one.
fn ups_former_ticket(tile: u32) -> u32 {
    return atomicLoad(&ups_nodes[0]) - (UPS_TILE_MASK + 1u) + tile;
}

fn ups_tag(ticket: u32) -> u32 {
    return ((ticket >> UPS_TILE_BITS) + 1u) << 16u;
}

fn ups_ancestor(tile: u32, level: u32) -> UpsNode {
    return UpsNode(level, tile >> (UPS_FAN_BITS * level));
}

// Whether the node's parent is complete with it. The tile that completes a node publishes it.
fn ups_is_last_child(node: UpsNode) -> bool {
    return node.index % UPS_FAN == UPS_FAN - 1u && node.level + 1u < UPS_LEVELS;
}

fn ups_last_tile(node: UpsNode) -> u32 {
    return ((node.index + 1u) << (UPS_FAN_BITS * node.level)) - 1u;
}

fn ups_node_start(node: UpsNode) -> u32 {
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

// Overwrites the nodes of a tile that is past the count in this run.
fn ups_forget(tile: u32) {
    for (var node = UpsNode(0u, tile); ; node = ups_ancestor(tile, node.level + 1u)) {
        ups_publish_node(node, UPS_NO_TAG, ups_identity());
        if !ups_is_last_child(node) {
            return;
        }
    }
}

// Waits for a node, but only for so long.
fn ups_poll(node: UpsNode, tag: u32, item: ptr<function, UpsItem>) -> bool {
    let start = ups_node_start(node);
    for (var poll = 0u; poll < UPS_POLLS; poll++) {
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
