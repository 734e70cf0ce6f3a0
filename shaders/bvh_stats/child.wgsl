// What a format tells the walk about a slot.

#import bvh_stats/tally

const UPS_UNREADABLE = 0u;
const UPS_INNER = 1u;
const UPS_LEAF = 2u;

// A mark is one of a block's bits in `ups_marks`. These two claim the whole block, and each higher
// one claims an entry of a block that leaves share.
const UPS_MARK_NODE = 0u;
const UPS_MARK_LEAF = 1u;
const UPS_MARK_ENTRIES = 2u;

struct UpsChild {
    kind: u32,
    block: u32,
    mark: u32,
    // Where the child ends. Lists that overlap always share their last item.
    last_block: u32,
    last_mark: u32,
    area: UpsReal,
    // The factor of a leaf's area in the weighted sum.
    weight: u32,
    contents: UpsContents,
}

// A child that has one block to itself, before it is measured.
fn ups_child_at(kind: u32, block: u32) -> UpsChild {
    let mark = select(UPS_MARK_LEAF, UPS_MARK_NODE, kind == UPS_INNER);
    return UpsChild(kind, block, mark, block, mark, UPS_REAL_ZERO, 1u, UpsContents());
}
