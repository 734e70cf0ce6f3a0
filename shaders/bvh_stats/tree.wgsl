// What all the kernels of the BVH statistics share: access to the tree and to the report, and the struct in which a
// format describes a child to the walk. Start reading at walk.wgsl.
//
// A tree is an array of blocks of UPS_BLOCK_WORDS words, and ups_count() is the number of blocks. The report is the
// struct `RawReport` in crates/bvh-stats/src/raw.rs, which passes the word offset of each field as a constant
// UPS_REPORT_*. The parameters are `WalkParams` in crates/bvh-stats/src/kernels.rs.

#needs UPS_BLOCK_WORDS, UPS_REPORT_*
#import core/count
#import bvh_stats/real

@group(0) @binding(2) var<storage, read> ups_tree: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_report: array<atomic<u32>>;

// What a leaf holds, and how much memory it takes.
struct UpsContents {
    // Quads, procedural entries, instances, or the primitives of a binary leaf.
    items: u32,
    triangles: u32,
    blocks: u32,
    // The words of those blocks that are neither a spare vertex nor an unused entry.
    used_words: u32,
}

// The kinds of child. The first is zero, so `UpsChild()` means that there is no child to follow.
const UPS_UNREADABLE = 0u;
const UPS_INNER = 1u;
const UPS_LEAF = 2u;

// A mark is one of a block's bits in the walk's `ups_marks`. The first two claim the whole block, as an inner node
// or as one end of a leaf. Mark `UPS_MARK_ENTRIES + i` claims only entry i of a block of procedural entries, which
// several leaves may share.
const UPS_MARK_NODE = 0u;
const UPS_MARK_LEAF = 1u;
const UPS_MARK_ENTRIES = 2u;

// What a format tells the walk about the child in a slot.
struct UpsChild {
    kind: u32,
    // The block in which the child starts, and the mark that claims it.
    block: u32,
    mark: u32,
    // The block and the mark of the child's end. Two lists that overlap always end in the same item, so claiming the
    // ends is enough to detect an overlap.
    last_block: u32,
    last_mark: u32,
    // The area of the child's box, or zero if the box is invalid.
    area: UpsReal,
    // What a leaf's area is multiplied by in the weighted SAH.
    weight: u32,
    contents: UpsContents,
}

// Returns a child that takes up exactly one block. The caller fills in its area and contents.
fn ups_child_at(kind: u32, block: u32) -> UpsChild {
    let mark = select(UPS_MARK_LEAF, UPS_MARK_NODE, kind == UPS_INNER);
    return UpsChild(kind, block, mark, block, mark, UPS_REAL_ZERO, 1u, UpsContents());
}

fn ups_word(block: u32, index: u32) -> u32 {
    return ups_tree[ups_params.tree_at + block * UPS_BLOCK_WORDS + index];
}

// Returns the bits of the three f32 that start at word `index` of a block.
fn ups_point(block: u32, index: u32) -> vec3u {
    return vec3u(ups_word(block, index), ups_word(block, index + 1u), ups_word(block, index + 2u));
}

// Stores `value` in the report's word `field`.
fn ups_write_report(field: u32, value: u32) {
    atomicStore(&ups_report[ups_params.report_at + field], value);
}

// Copies `words` words of a block to the report. The root and the scene box reach the host this way, so that it can
// compute their areas in f64.
fn ups_copy_to_report(field: u32, block: u32, first: u32, words: u32) {
    for (var word = 0u; word < words; word++) {
        ups_write_report(field + word, ups_word(block, first + word));
    }
}
