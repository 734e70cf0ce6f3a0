//! Encodes a [`Tree`] as QBVH6 bytes. `format/qbvh6.wgsl` and `qbvh6_lists.wgsl` in `shaders/bvh_stats` describe
//! the blocks.

use bytemuck::{Pod, bytes_of};

use crate::{Bounds, Quad, Tree};

const ENTRIES_IN_BLOCK: usize = 13;

/// The header that comes before the root.
#[derive(Clone, Copy, Debug)]
pub enum Header {
    /// A Level Zero header, of 128 bytes.
    LevelZero,
    /// A GRL header, of 192 bytes.
    Grl,
    /// No header: the root is the first block.
    None,
}

/// Returns the bytes of a tree whose root is an inner node. The children of a node lie next to each other, and the
/// nodes are written depth first.
pub fn encode(root: &Tree, header: Header) -> Vec<u8> {
    let (size, first_word, scene_box_at) = match header {
        Header::LevelZero => (128, 1u64, 8),
        Header::Grl => (192, 192, 128),
        Header::None => (0, 0, 0),
    };
    let mut bytes = vec![0; size + 64];
    if size > 0 {
        let Bounds { lower, upper } = root.bounds();
        put(&mut bytes, 0, first_word);
        put(&mut bytes, scene_box_at, [lower, upper].map(|corner| corner.map(|it| it as f32)));
    }
    write_node(&mut bytes, size, root);
    bytes
}

fn put(bytes: &mut [u8], at: usize, value: impl Pod) {
    bytes[at..][..size_of_val(&value)].copy_from_slice(bytes_of(&value));
}

fn type_of(tree: &Tree) -> u8 {
    match tree {
        Tree::Inner(..) => 0,
        Tree::Instance(_) => 1,
        Tree::Procedural(..) => 3,
        Tree::Quads(..) => 4,
    }
}

/// If `tree` is an inner node, fills in its block at byte `at` and appends everything below it.
fn write_node(bytes: &mut Vec<u8>, at: usize, tree: &Tree) {
    let Tree::Inner(bounds, slots) = tree else { return };
    let mut types = slots.iter().flatten().map(type_of);
    let shared_type = types.next().filter(|&first| types.all(|it| it == first)).unwrap_or(0);
    let mut node = quantise(bounds, slots);
    put(&mut node, 12, ((bytes.len() - at) / 64) as i32);
    node[16] = shared_type;

    let mut places: Vec<(usize, usize, &Tree)> = Vec::new();
    let mut free_entry = 0;
    for (slot, child) in slots.iter().enumerate() {
        let Some(child) = child else { continue };
        let start = if shared_type == 3 { free_entry } else { 0 };
        let child_at = bytes.len() - if start > 0 { 64 } else { 0 };
        match child {
            Tree::Inner(..) => bytes.extend([0; 64]),
            Tree::Instance(_) => bytes.extend([0; 128]),
            Tree::Quads(_, quads) => append_quads(bytes, quads),
            Tree::Procedural(_, entries) => free_entry = append_entries(bytes, start, *entries),
        }
        node[22 + slot] = if shared_type == 0 { type_of(child) } else { start as u8 } << 2;
        if let Some(&(previous_slot, previous_at, _)) = places.last() {
            let step = (child_at - previous_at) / 64;
            assert!(step <= 3, "only the last child may be longer than three blocks");
            node[22 + previous_slot] |= step as u8;
        }
        places.push((slot, child_at, child));
    }
    put(bytes, at, node);
    for (_, child_at, child) in places {
        write_node(bytes, child_at, child);
    }
}

/// Returns a node's block with its grid and its slot boxes filled in. The boxes are rounded outward.
fn quantise(bounds: &Bounds, slots: &[Option<Tree>]) -> [u8; 64] {
    let mut node = [0; 64];
    for axis in 0..3 {
        let nearest = bounds.lower[axis] as f32;
        let is_above = f64::from(nearest) > bounds.lower[axis];
        let origin = if is_above { nearest.next_down() } else { nearest };
        let extent = (bounds.upper[axis] - f64::from(origin)).max(0.0);
        let exponent = ((extent / 255.0).log2().ceil() + 8.0) as i8;
        put(&mut node, 4 * axis, origin);
        put(&mut node, 18 + axis, exponent);
        let steps = |plane: f64| (plane - f64::from(origin)) / 2f64.powi(i32::from(exponent) - 8);
        for slot in 0..6 {
            let child = slots.get(slot).and_then(Option::as_ref).map(Tree::bounds);
            let planes = child.map(|it| (steps(it.lower[axis]), steps(it.upper[axis])));
            let (lower, upper) = planes.unwrap_or((128.0, 0.0));
            node[28 + 12 * axis + slot] = lower.floor() as u8;
            node[34 + 12 * axis + slot] = upper.ceil() as u8;
        }
    }
    node
}

fn append_quads(bytes: &mut Vec<u8>, quads: &[Quad]) {
    for (index, quad) in quads.iter().enumerate() {
        let second_triangle = if quad.is_pair { 0b11_10_01 } else { 0 };
        let mut block = [0; 64];
        put(&mut block, 12, second_triangle << 16 | u32::from(index + 1 == quads.len()) << 22);
        put(&mut block, 16, quad.vertices);
        bytes.extend(block);
    }
}

/// Appends a list of `count` procedural entries. It continues the last block at entry `start`, or opens a new block
/// if `start` is 0. Returns the next free entry.
fn append_entries(bytes: &mut Vec<u8>, start: usize, count: usize) -> usize {
    for index in 0..count {
        let entry = (start + index) % ENTRIES_IN_BLOCK;
        if entry == 0 {
            bytes.extend([0; 64]);
        }
        let at = bytes.len() - 64 + 8;
        let flags: u32 = bytemuck::pod_read_unaligned(&bytes[at..][..4]);
        put(bytes, at, (flags + 1) | u32::from(index + 1 == count) << (19 + entry));
    }
    (start + count) % ENTRIES_IN_BLOCK
}
