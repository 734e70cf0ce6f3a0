// A node of the tree, as `Node` in crates/bvh/src/elements.rs documents it. The root is node 0, and node 1 is a header.
// All other nodes come in *pairs* of siblings, so pair `p` is the nodes `2p` and `2p + 1`.

struct UpsBvhNode {
    lower: vec3f,
    // The index of the first child, or UPS_BVH_LEAF.
    children: u32,
    upper: vec3f,
    // A leaf's primitive. An inner node has the lowest one below it, with which a walk settles ties without descending.
    primitive: u32,
}

const UPS_BVH_LEAF = 0xffffffffu;
// A refit sets this bit in the `primitive` of a leaf that queries must skip. An inner node then has it only if all its
// leaves do, because it takes the minimum.
const UPS_BVH_ABSENT = 0x80000000u;
// The most edges between the root and a leaf, which is also the most entries that a walk's stack can need.
const UPS_BVH_MAX_HEIGHT = 63u;

// Returns the parent of two siblings, the first of which has the index `children`.
fn ups_bvh_parent(left: UpsBvhNode, right: UpsBvhNode, children: u32) -> UpsBvhNode {
    return UpsBvhNode(
        min(left.lower, right.lower),
        children,
        max(left.upper, right.upper),
        min(left.primitive, right.primitive),
    );
}
