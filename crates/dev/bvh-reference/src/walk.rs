//! The CPU's breadth-first walk, which reads any format through the trait [`Nodes`]. It is the counterpart of
//! `shaders/bvh_stats/walk.wgsl`.

use upsweep_bvh_stats::FaultKind;

use crate::Figures;

/// What a leaf holds, and how much memory it takes.
#[derive(Default)]
pub(crate) struct Leaf {
    pub(crate) items: u64,
    pub(crate) triangles: u64,
    pub(crate) bytes: u64,
    pub(crate) bytes_used: u64,
}

/// Something that a slot can claim: the block at a byte offset, or one procedural entry of that block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    pub(crate) offset: usize,
    pub(crate) entry: Option<u32>,
}

impl Place {
    pub(crate) fn block(offset: usize) -> Self {
        Self { offset, entry: None }
    }
}

/// How a block has been reached so far. `entries` has a bit for each procedural entry.
#[derive(Clone, Copy, Default)]
struct Seen {
    node: bool,
    leaf: bool,
    entries: u16,
}

/// The child in a slot.
pub(crate) struct Child {
    /// The places at which the child starts and ends.
    pub(crate) ends: [Place; 2],
    pub(crate) area: f64,
    /// The child's contents, or `None` if it is an inner node.
    pub(crate) leaf: Option<Leaf>,
}

/// The nodes of a tree in some format. A node is identified by its byte offset.
pub(crate) trait Nodes {
    /// Returns the slots of `node` that are not empty.
    fn slots(&self, node: usize) -> impl Iterator<Item = usize>;
    /// Whether `root`, if it has no children, is a valid empty tree.
    fn may_be_empty_scene(&self, root: usize) -> bool;
    /// Reads the child in a slot, and records its faults. Returns `None` if a fault leaves nothing to read.
    fn child(&self, node: usize, slot: usize, figures: &mut Figures) -> Option<Child>;
}

pub(crate) struct Walk {
    pub(crate) figures: Figures,
    block_size: usize,
    seen: Vec<Seen>,
    next_level: Vec<usize>,
}

impl Walk {
    pub(crate) fn new(size: usize, block_size: usize) -> Self {
        let figures = Figures { leaves_by_depth: vec![0], ..Default::default() };
        let seen = vec![Seen::default(); size / block_size];
        Self { figures, block_size, seen, next_level: Vec::new() }
    }

    pub(crate) fn run(mut self, nodes: &impl Nodes, root: Child, depth_limit: usize) -> Figures {
        self.reach(root, 1);
        for depth in 1..=depth_limit {
            for node in std::mem::take(&mut self.next_level) {
                let children_before = self.figures.valid_children;
                for slot in nodes.slots(node) {
                    self.figures.valid_children += 1;
                    if depth == depth_limit {
                        self.figures.fault(FaultKind::TooDeep, node);
                    } else if let Some(child) = nodes.child(node, slot, &mut self.figures) {
                        self.reach(child, depth + 1);
                    }
                }
                let is_childless = self.figures.valid_children == children_before;
                if is_childless && !(depth == 1 && nodes.may_be_empty_scene(node)) {
                    self.figures.fault(FaultKind::ChildlessNode, node);
                }
            }
        }
        self.figures
    }

    /// Claims `place`, and records a fault if it was taken. Returns whether no inner node was reached there before.
    fn claim(&mut self, place: Place, is_node: bool) -> bool {
        let seen = &mut self.seen[place.offset / self.block_size];
        let before = *seen;
        match place.entry {
            Some(entry) => seen.entries |= 1 << entry,
            None if is_node => seen.node = true,
            None => seen.leaf = true,
        }
        let is_taken = match place.entry {
            Some(entry) if before.entries != 0 => before.entries >> entry & 1 == 1,
            _ => before.node || before.leaf || before.entries != 0,
        };
        if is_taken {
            self.figures.fault(FaultKind::ReachedTwice, place.offset);
        }
        !before.node
    }

    /// Claims a child and adds it to the figures. A new inner node is queued for the next level.
    fn reach(&mut self, child: Child, depth: usize) {
        let [first, last] = child.ends;
        let is_new = self.claim(first, child.leaf.is_none());
        if last != first {
            self.claim(last, false);
        }
        let figures = &mut self.figures;
        if is_new || child.leaf.is_some() {
            figures.leaves_by_depth.resize(depth + 1, 0);
        }
        let Some(leaf) = child.leaf else {
            figures.node_area += child.area;
            if is_new {
                figures.inner_nodes += 1;
                self.next_level.push(first.offset);
            }
            return;
        };
        figures.leaves_by_depth[depth] += 1;
        figures.leaf_items += leaf.items;
        figures.triangles += leaf.triangles;
        figures.leaf_bytes += leaf.bytes;
        figures.leaf_bytes_used += leaf.bytes_used;
        figures.leaf_area += child.area;
        figures.weighted_area += child.area * leaf.items.max(leaf.triangles) as f64;
    }
}
