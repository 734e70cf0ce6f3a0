//! Reads trees of `BinaryNode`s for the CPU walk.

use upsweep_bvh_stats::{BinaryNode, FaultKind};

use crate::walk::{Child, Leaf, Nodes, Place, Walk};
use crate::{Bounds, Figures};

const SIZE: usize = size_of::<BinaryNode>();

/// Returns the figures of the tree whose root is `nodes[0]`.
pub fn walk_binary(nodes: &[BinaryNode], depth_limit: u32) -> Figures {
    let mut walk = Walk::new(size_of_val(nodes), SIZE);
    let Some(first) = nodes.first() else { return walk.figures };
    let root = read(0, first, first, &mut walk.figures);
    // The root of an empty scene may hold any box.
    if nodes.may_be_empty_scene(0) && (first.first, first.count) == (0, 0) {
        walk.figures.faults.clear();
    }
    walk.figures.root_area = root.area;
    walk.run(&nodes, root, depth_limit as usize)
}

/// Reads the node at byte `offset`, and records any fault of its box. The root is passed as its own parent.
fn read(offset: usize, node: &BinaryNode, parent: &BinaryNode, figures: &mut Figures) -> Child {
    let [own, outer] = [node, parent].map(|it| Bounds::new(it.lower, it.upper));
    let is_inside =
        outer.fault().is_some() || outer.contains(node.lower) && outer.contains(node.upper);
    match own.fault() {
        Some(kind) => figures.fault(kind, offset),
        None if is_inside => {}
        None if node.count == 0 => figures.fault(FaultKind::NodeOutsideParent, offset),
        None => figures.fault(FaultKind::LeafOutsideParent, offset),
    }
    let bytes = SIZE as u64;
    let leaf = Leaf { items: node.count.into(), triangles: 0, bytes, bytes_used: bytes };
    Child {
        ends: [Place::block(offset); 2],
        area: own.area(),
        leaf: (node.count > 0).then_some(leaf),
    }
}

impl Nodes for &[BinaryNode] {
    fn slots(&self, node: usize) -> impl Iterator<Item = usize> {
        0..if self[node / SIZE].first == 0 { 0 } else { 2 }
    }

    fn may_be_empty_scene(&self, _: usize) -> bool {
        self.len() == 1
    }

    fn child(&self, node: usize, slot: usize, figures: &mut Figures) -> Option<Child> {
        let parent = &self[node / SIZE];
        let index = (parent.first as usize).saturating_add(slot);
        if index >= self.len() {
            figures.fault(FaultKind::ChildOutsideBuffer, node);
        }
        Some(read(index.checked_mul(SIZE)?, self.get(index)?, parent, figures))
    }
}
