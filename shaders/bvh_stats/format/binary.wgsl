// The format of binary trees, with the five functions that walk.wgsl asks for. A block is one node, which holds its
// own box. The parameters say which words hold the node's parts: see `NodeParams` in
// crates/bvh-stats/src/node_layout.rs.

#import bvh_stats/tree
#import bvh_stats/primitives

// The values of `leaf_rule`, which says how to recognise a leaf: by a count of primitives that is not zero, or by a
// marker. With any other value, the leaves are the last n of the 2n - 1 nodes.
const UPS_LEAVES_COUNTED = 0u;
const UPS_LEAVES_MARKED = 1u;

// A box whose coordinates are the ordered integers of real.wgsl.
struct UpsBox {
    lower: vec3i,
    upper: vec3i,
}

fn ups_box(node: u32) -> UpsBox {
    return UpsBox(
        ups_ordered(ups_point(node, ups_params.lower_word)),
        ups_ordered(ups_point(node, ups_params.upper_word)),
    );
}

fn ups_child_index(node: u32, slot: u32) -> u32 {
    if slot == 1u && ups_params.right_word != UPS_NONE {
        return ups_word(node, ups_params.right_word);
    }
    // The second child follows the first. The `min` keeps its index from wrapping around to node 0.
    return min(ups_word(node, ups_params.left_word), UPS_NONE - slot) + slot;
}

// Returns the number of primitives in a leaf, or 0 for an inner node.
fn ups_primitive_count(node: u32) -> u32 {
    let word = ups_word(node, ups_params.leaf_word);
    if ups_params.leaf_rule == UPS_LEAVES_COUNTED {
        return word;
    }
    return u32(select(
        node >= ups_count() / 2u,
        word == ups_params.leaf_marker,
        ups_params.leaf_rule == UPS_LEAVES_MARKED,
    ));
}

// Returns a leaf's first primitive. If nodes do not store it, it is the leaf's number among the leaves.
fn ups_first_primitive(leaf: u32) -> u32 {
    if ups_params.primitive_word == UPS_NONE {
        return leaf - ups_count() / 2u;
    }
    return ups_word(leaf, ups_params.primitive_word);
}

fn ups_root_block() -> u32 {
    return select(ups_params.root, 0u, ups_params.root == UPS_NONE);
}

// If the root is node 0, a first child of 0 means that the node has no children. If the root lies elsewhere, node 0
// is a child like any other.
fn ups_is_childless(node: u32) -> bool {
    return (ups_child_index(node, 0u) | ups_root_block()) == 0u;
}

fn ups_is_empty_scene(root: u32) -> bool {
    return ups_count() == 1u && ups_primitive_count(root) == 0u && ups_is_childless(root);
}

fn ups_has_slot(node: u32, slot: u32) -> bool {
    return !ups_is_childless(node);
}

// Returns the kind of fault that a box has, or UPS_NONE.
fn ups_box_fault(box: UpsBox) -> u32 {
    if !ups_is_finite(box.lower) || !ups_is_finite(box.upper) {
        return UPS_FAULT_NON_FINITE_BOX;
    }
    return select(UPS_NONE, UPS_FAULT_INVERTED_BOX, any(box.lower > box.upper));
}

// Reads a node, and checks its box by itself and against its parent's. The root is passed as its own parent.
fn ups_read_node(node: u32, parent: u32) -> UpsChild {
    let primitives = ups_primitive_count(node);
    var child = ups_child_at(select(UPS_LEAF, UPS_INNER, primitives == 0u), node);
    child.weight = primitives;
    child.contents = UpsContents(primitives, 0u, 1u, UPS_BLOCK_WORDS);
    if primitives > 0u {
        ups_count_references(node, ups_first_primitive(node), primitives, 1u);
    }
    let box = ups_box(node);
    let fault = ups_box_fault(box);
    if fault != UPS_NONE {
        // The root of an empty scene may hold any box.
        if ups_params.depth > 0u || !ups_is_empty_scene(node) {
            ups_fault(fault, node);
        }
        return child;
    }
    var sides: array<UpsReal, 3>;
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        sides[axis] = ups_real_add(ups_real_of(box.upper[axis]), ups_real_of(-box.lower[axis]));
    }
    child.area = ups_area(sides);
    let outer = ups_box(parent);
    if ups_box_fault(outer) == UPS_NONE && (any(box.lower < outer.lower) || any(box.upper > outer.upper)) {
        ups_fault(select(UPS_FAULT_LEAF_OUTSIDE_PARENT, UPS_FAULT_NODE_OUTSIDE_PARENT, primitives == 0u), node);
    }
    return child;
}

fn ups_child(node: u32, slot: u32) -> UpsChild {
    let child = ups_child_index(node, slot);
    if child >= ups_count() {
        ups_fault(UPS_FAULT_CHILD_OUTSIDE_BUFFER, node);
        return UpsChild();
    }
    return ups_read_node(child, node);
}

fn ups_root() -> UpsChild {
    let root = ups_root_block();
    if root >= ups_count() {
        // An array without nodes is an empty scene, and no fault.
        if root > 0u {
            ups_fault(UPS_FAULT_CHILD_OUTSIDE_BUFFER, 0u);
        }
        return UpsChild();
    }
    ups_copy_to_report(UPS_REPORT_ROOT, root, ups_params.lower_word, 3u);
    ups_copy_to_report(UPS_REPORT_ROOT + 3u, root, ups_params.upper_word, 3u);
    return ups_read_node(root, root);
}
