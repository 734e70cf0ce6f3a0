// The format of binary trees. A block is one node, and the parameters say which words hold its parts.

#import bvh_stats/child
#import bvh_stats/primitives

// What tells a leaf: a count of primitives, a marker, or its place among the last nodes.
const UPS_LEAVES_COUNTED = 0u;
const UPS_LEAVES_MARKED = 1u;

struct UpsBox {
    lower: vec3i,
    upper: vec3i,
}

fn ups_box(node: u32) -> UpsBox {
    return UpsBox(ups_ordered(ups_point(node, ups_params.lower_word)), ups_ordered(ups_point(node, ups_params.upper_word)));
}

fn ups_child_index(node: u32, slot: u32) -> u32 {
    if slot == 1u && ups_params.right_word != UPS_NONE {
        return ups_word(node, ups_params.right_word);
    }
    // It stops at the highest index.
    return min(ups_word(node, ups_params.left_word), UPS_NONE - slot) + slot;
}

// It is 0 for an inner node.
fn ups_primitives(node: u32) -> u32 {
    let word = ups_word(node, ups_params.leaf_word);
    if ups_params.leaf_rule == UPS_LEAVES_COUNTED {
        return word;
    }
    return u32(select(node >= ups_count() / 2u, word == ups_params.leaf_marker, ups_params.leaf_rule == UPS_LEAVES_MARKED));
}

fn ups_first_primitive(leaf: u32) -> u32 {
    if ups_params.primitive_word == UPS_NONE {
        return leaf - ups_count() / 2u;
    }
    return ups_word(leaf, ups_params.primitive_word);
}

fn ups_root_block() -> u32 {
    return select(ups_params.root, 0u, ups_params.root == UPS_NONE);
}

// Node 0 can be a child only when the root lies elsewhere.
fn ups_is_childless(node: u32) -> bool {
    return (ups_child_index(node, 0u) | ups_root_block()) == 0u;
}

fn ups_is_empty_scene(root: u32) -> bool {
    return ups_count() == 1u && ups_primitives(root) == 0u && ups_is_childless(root);
}

fn ups_has_slot(node: u32, slot: u32) -> bool {
    return !ups_is_childless(node);
}

fn ups_box_fault(box: UpsBox) -> u32 {
    if !ups_is_finite(box.lower) || !ups_is_finite(box.upper) {
        return UPS_FAULT_NON_FINITE_BOX;
    }
    return select(UPS_NONE, UPS_FAULT_INVERTED_BOX, any(box.lower > box.upper));
}

// The root stands in for its own parent.
fn ups_read_node(node: u32, parent: u32) -> UpsChild {
    let primitives = ups_primitives(node);
    var child = ups_child_at(select(UPS_LEAF, UPS_INNER, primitives == 0u), node);
    child.weight = primitives;
    child.contents = UpsContents(primitives, 0u, 1u, UPS_BLOCK_WORDS);
    if primitives > 0u {
        ups_name(node, ups_first_primitive(node), primitives, 1u);
    }
    let box = ups_box(node);
    let fault = ups_box_fault(box);
    if fault != UPS_NONE {
        if ups_params.depth > 0u || !ups_is_empty_scene(node) {
            ups_fault(fault, node);
        }
        return child;
    }
    var sides: array<UpsReal, 3>;
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        sides[axis] = ups_plus(ups_real_of(box.upper[axis]), ups_real_of(-box.lower[axis]));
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
        // No nodes at all are an empty scene.
        if root > 0u {
            ups_fault(UPS_FAULT_CHILD_OUTSIDE_BUFFER, 0u);
        }
        return UpsChild();
    }
    ups_note_words(UPS_REPORT_ROOT, root, ups_params.lower_word, 3u);
    ups_note_words(UPS_REPORT_ROOT + 3u, root, ups_params.upper_word, 3u);
    return ups_read_node(root, root);
}
