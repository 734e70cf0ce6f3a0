// The format of Intel's 6-wide quantised trees, with the five functions that walk.wgsl asks for. This file reads
// the header and the inner nodes, and qbvh6_lists.wgsl reads the leaves. An inner node is one block of 64 bytes:
//
//   bytes 0-11     the origin of the node's grid, as three f32
//   bytes 12-15    the signed distance to the first child, in blocks
//   byte 16        the type of all the children, or UPS_TYPE_MIXED if each slot gives its own
//   bytes 18-20    a signed exponent for each axis: a step of the grid is 2^(exponent - 8)
//   bytes 22-27    for each slot, bits 0-1: the blocks from its child to the next slot's
//                                 bits 2-5: the child's type in a mixed node, or else its first procedural entry
//   bytes 28-63    the slots' boxes in steps of the grid: six lower x, six upper x, and then the same for y and z
//
// A slot is empty if its lower x is greater than its upper x.

#needs UPS_WIDTH
#import core/u64
#import bvh_stats/tree
#import bvh_stats/qbvh6_lists
#import bvh_stats/qbvh6_primitives

// The types of children. As the type of a single child, UPS_TYPE_MIXED means an inner node. Type 3 is a list of
// procedural entries, and all other types are faults.
const UPS_TYPE_MIXED = 0u;
const UPS_TYPE_INSTANCE = 1u;
const UPS_TYPE_QUAD = 4u;

// The box of one slot. Its planes lie at `origin + lower * 2^scale` and `origin + upper * 2^scale`. The origin is
// given as the ordered integers of real.wgsl.
struct UpsSlotBox {
    origin: vec3i,
    scale: vec3i,
    lower: vec3u,
    upper: vec3u,
}

fn ups_byte(node: u32, index: u32) -> u32 {
    return extractBits(ups_word(node, index / 4u), 8u * (index % 4u), 8u);
}

fn ups_type(node: u32) -> u32 {
    return ups_byte(node, 16u);
}

fn ups_slot_box(node: u32, slot: u32) -> UpsSlotBox {
    var box: UpsSlotBox;
    box.origin = ups_ordered(ups_point(node, 0u));
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        box.scale[axis] = extractBits(i32(ups_byte(node, 18u + axis)), 0u, 8u) - 8;
        box.lower[axis] = ups_byte(node, 28u + 12u * axis + slot);
        box.upper[axis] = ups_byte(node, 34u + 12u * axis + slot);
    }
    return box;
}

fn ups_has_slot(node: u32, slot: u32) -> bool {
    return ups_byte(node, 28u + slot) <= ups_byte(node, 34u + slot);
}

fn ups_is_childless(node: u32) -> bool {
    var has_child = false;
    for (var slot = 0u; slot < UPS_WIDTH; slot++) { // unroll
        has_child |= ups_has_slot(node, slot);
    }
    return !has_child;
}

fn ups_is_empty_scene(root: u32) -> bool {
    return ups_type(root) == UPS_TYPE_MIXED;
}

// Returns the first block of the child in `slot`. A negative distance that leads to before the start of the buffer
// wraps around to a block past its end, so the caller needs only one range check.
fn ups_child_block(node: u32, slot: u32) -> u32 {
    var block = node + ups_word(node, 3u);
    for (var before = 0u; before < 5u; before++) { // unroll
        block += select(0u, ups_byte(node, 22u + before) & 3u, before < slot);
    }
    return block;
}

// Converts `x` to signed 64-bit fixed point, low word first, in units of 2^(top - 60). A value that is too small
// for that unit keeps its sign, and a magnitude of 2^(top + 1) or more stays at least that large.
fn ups_fixed(x: UpsReal, top: i32) -> vec2u {
    let significand = ups_significand(x);
    let shift = min(x.exponent - top, 2) + 36;
    // These branches are written out because the whole walk takes 2% longer with ups_shl64, on an H100.
    var magnitude: vec2u;
    if shift >= 32 {
        magnitude = vec2u(0u, significand << u32(shift - 32));
    } else if shift > 0 {
        magnitude = vec2u(significand << u32(shift), significand >> u32(32 - shift));
    } else {
        magnitude = vec2u(max(significand >> u32(min(-shift, 31)), min(significand, 1u)), 0u);
    }
    return select(magnitude, ups_sub64(vec2u(), magnitude), x.fraction < 0.0);
}

fn ups_fixed_less(a: vec2u, b: vec2u) -> bool {
    return ups_less64(a ^ vec2u(0u, 1u << 31u), b ^ vec2u(0u, 1u << 31u));
}

fn ups_fixed_max(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, ups_fixed_less(a, b));
}

// Whether a vertex of the list lies outside the box, once the box has been grown on every side by a margin of 2^-23
// times its largest absolute coordinate. The test is made in fixed point, because rounding a plane to f32 could
// move it by as much as that margin.
fn ups_has_vertex_outside(list: UpsListSummary, box: UpsSlotBox) -> bool {
    // `top` is the largest exponent among the box's numbers, and sets the unit of the fixed point.
    var top = UPS_REAL_ZERO.exponent;
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        let extent = ups_real(f32(box.upper[axis]), box.scale[axis]);
        top = max(top, max(ups_real_of(box.origin[axis]).exponent, extent.exponent));
    }
    // `largest` becomes the box's largest absolute coordinate, and `overhang` the furthest that a vertex lies
    // outside.
    var largest = vec2u();
    var overhang = vec2u();
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        let origin = ups_fixed(ups_real_of(box.origin[axis]), top);
        let lower = ups_add64(origin, ups_fixed(ups_real(f32(box.lower[axis]), box.scale[axis]), top));
        let upper = ups_add64(origin, ups_fixed(ups_real(f32(box.upper[axis]), box.scale[axis]), top));
        largest = ups_fixed_max(largest, ups_fixed_max(ups_sub64(vec2u(), lower), upper));
        let below = ups_add64(lower, ups_fixed(ups_real_of(-list.lower[axis]), top));
        let above = ups_sub64(ups_fixed(ups_real_of(list.upper[axis]), top), upper);
        overhang = ups_fixed_max(overhang, ups_fixed_max(below, above));
    }
    let margin = ups_shr64(largest, 23u);
    return ups_fixed_less(margin, overhang) || !ups_is_finite(list.lower) || !ups_is_finite(list.upper);
}

fn ups_child(node: u32, slot: u32) -> UpsChild {
    let slot_field = extractBits(ups_byte(node, 22u + slot), 2u, 4u);
    let is_mixed = ups_type(node) == UPS_TYPE_MIXED;
    let child_type = select(ups_type(node), slot_field, is_mixed);
    var child = ups_child_at(select(UPS_LEAF, UPS_INNER, child_type == UPS_TYPE_MIXED), ups_child_block(node, slot));

    let box = ups_slot_box(node, slot);
    var has_box = false;
    if !ups_is_finite(box.origin) {
        ups_fault(UPS_FAULT_NON_FINITE_BOX, node);
    } else if any(box.lower > box.upper) {
        ups_fault(UPS_FAULT_INVERTED_BOX, node);
    } else {
        has_box = true;
        var sides: array<UpsReal, 3>;
        for (var axis = 0u; axis < 3u; axis++) { // unroll
            sides[axis] = ups_real(f32(box.upper[axis] - box.lower[axis]), box.scale[axis]);
        }
        child.area = ups_area(sides);
    }

    if child_type == 2u || child_type > UPS_TYPE_QUAD {
        ups_fault(UPS_FAULT_UNKNOWN_TYPE, node);
        return UpsChild();
    }
    let blocks = ups_count();
    if max(child.block, child.block + u32(child_type == UPS_TYPE_INSTANCE)) >= blocks {
        ups_fault(UPS_FAULT_CHILD_OUTSIDE_BUFFER, node);
        return UpsChild();
    }
    if child.kind == UPS_INNER {
        return child;
    }
    if child_type == UPS_TYPE_INSTANCE {
        child.last_block += 1u;
        child.contents = UpsContents(1u, 0u, 2u, 2u * UPS_BLOCK_WORDS);
        ups_reference_instance(child.block);
        return child;
    }

    let of_quads = child_type == UPS_TYPE_QUAD;
    let start = select(slot_field, 0u, is_mixed || of_quads);
    let list = ups_read_list(child.block, start, of_quads, blocks);
    if list.state != UPS_LIST_ENDS {
        ups_fault(UPS_FAULT_ENDLESS_LEAF, child.block);
        return UpsChild();
    }
    child.contents = list.contents;
    child.weight = select(list.contents.items, list.contents.triangles, of_quads);
    // `contents.blocks` leaves out the first block of a list that starts in the middle of it.
    child.last_block += list.contents.blocks - u32(start == 0u);
    ups_reference_list(of_quads, vec2u(child.block, start), vec2u(child.last_block, list.last_entry));
    if !of_quads {
        child.mark = UPS_MARK_ENTRIES + start;
        child.last_mark = UPS_MARK_ENTRIES + list.last_entry;
    } else if has_box && ups_has_vertex_outside(list, box) {
        ups_fault(UPS_FAULT_LEAF_OUTSIDE_PARENT, child.block);
    }
    return child;
}

// Reads the Level Zero or GRL header at the start of the tree. Returns the root's block in x and the first word of
// the scene box in y, or UPS_NONE in both if the header is unknown.
fn ups_read_header() -> vec2u {
    let blocks = ups_count();
    if blocks >= 2u {
        let first = ups_word(0u, 0u);
        let is_level_zero = first == 1u;
        if is_level_zero {
            return vec2u(2u, 2u);
        }
        let is_grl = blocks >= 3u && first >= 192u && first % 64u == 0u && ups_word(0u, 1u) == 0u;
        if is_grl {
            return vec2u(first / 64u, 32u);
        }
    }
    return vec2u(UPS_NONE);
}

fn ups_root() -> UpsChild {
    let header = ups_read_header();
    let root = select(ups_params.root, header.x, ups_params.root == UPS_NONE);
    if root >= ups_count() {
        ups_fault(select(UPS_FAULT_CHILD_OUTSIDE_BUFFER, UPS_FAULT_UNKNOWN_HEADER, root == UPS_NONE), 0u);
        return UpsChild();
    }
    ups_copy_to_report(UPS_REPORT_ROOT, root, 0u, UPS_BLOCK_WORDS);
    if root == header.x {
        ups_write_report(UPS_REPORT_HAS_HEADER, 1u);
        ups_copy_to_report(UPS_REPORT_SCENE_BOX, 0u, header.y, 6u);
        let lower = ups_ordered(ups_point(0u, header.y));
        let upper = ups_ordered(ups_point(0u, header.y + 3u));
        // The box of an empty scene runs from infinity to minus infinity, which is no fault.
        if !(ups_is_finite(lower) && ups_is_finite(upper)) && !ups_is_childless(root) {
            ups_fault(UPS_FAULT_NON_FINITE_BOX, 0u);
        }
    }
    return ups_child_at(UPS_INNER, root);
}
