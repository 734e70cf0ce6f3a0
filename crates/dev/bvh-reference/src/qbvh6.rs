//! Reads QBVH6 trees for the CPU walk. `format/qbvh6.wgsl` and `qbvh6_lists.wgsl` in `shaders/bvh_stats` describe
//! the blocks.

use std::array::from_fn;

use bytemuck::Pod;
use upsweep_bvh_stats::FaultKind;

use crate::bounds::area;
use crate::walk::{Child, Leaf, Nodes, Place, Walk};
use crate::{Bounds, Figures};

struct Qbvh6<'a>(&'a [u8]);

/// Returns the figures of the tree in `bytes`. `root` is the root's byte offset, or `None` to take it from the
/// header.
pub fn walk_qbvh6(bytes: &[u8], root: Option<usize>, depth_limit: u32) -> Figures {
    let tree = Qbvh6(&bytes[..bytes.len() / 64 * 64]);
    let mut walk = Walk::new(bytes.len(), 64);
    let figures = &mut walk.figures;
    let header = tree.header();
    let root = match root.or(header.map(|(root, _)| root)) {
        Some(root) if root < tree.0.len() => root,
        found => {
            figures.fault(
                found.map_or(FaultKind::UnknownHeader, |_| FaultKind::ChildOutsideBuffer),
                0,
            );
            return walk.figures;
        }
    };
    if let Some((_, at)) = header.filter(|&(stated, _)| stated == root) {
        let scene = Bounds::new(tree.read(at), tree.read(at + 12));
        figures.header_area = Some(scene.area());
        if scene.fault() == Some(FaultKind::NonFiniteBox) && tree.slots(root).count() > 0 {
            figures.fault(FaultKind::NonFiniteBox, 0);
        }
    }
    let boxes = tree.slots(root).filter_map(|slot| tree.slot_box(root, slot).ok());
    let area =
        boxes.map(|(bounds, _)| bounds).reduce(Bounds::union).map_or(0.0, |it| it.grown().area());
    figures.root_area = area;
    walk.run(&tree, Child { ends: [Place::block(root); 2], area, leaf: None }, depth_limit as usize)
}

impl Qbvh6<'_> {
    fn read<T: Pod>(&self, at: usize) -> T {
        bytemuck::pod_read_unaligned(&self.0[at..][..size_of::<T>()])
    }

    fn block(&self, at: usize) -> &[u8] {
        &self.0[at..][..64]
    }

    /// Returns the byte offsets of the root and of the scene box, if the tree starts with a known header.
    fn header(&self) -> Option<(usize, usize)> {
        if self.0.len() >= 128 && self.read::<u32>(0) == 1 {
            return Some((128, 8));
        }
        let root = u32::try_from((self.0.len() >= 192).then(|| self.read::<u64>(0))?).ok()?;
        (root >= 192 && root.is_multiple_of(64)).then_some((root as usize, 128))
    }

    /// Returns a slot's box and its area. The area is computed before the origin is added, so that it stays exact
    /// however far away the origin is.
    fn slot_box(&self, node: usize, slot: usize) -> Result<(Bounds, f64), FaultKind> {
        let (block, origin) = (self.block(node), self.read::<[f32; 3]>(node));
        let steps = |at: usize| {
            from_fn(|axis| {
                let exponent = i64::from(block[18 + axis] as i8) - 8;
                let scale = f64::from_bits(((1023 + exponent) as u64) << 52);
                f64::from(block[at + 12 * axis + slot]) * scale
            })
        };
        let relative = Bounds { lower: steps(28), upper: steps(34) };
        if let Some(kind) = Bounds::new(origin, origin).fault().or(relative.fault()) {
            return Err(kind);
        }
        let moved = |corner: [f64; 3]| from_fn(|axis| f64::from(origin[axis]) + corner[axis]);
        Ok((
            Bounds { lower: moved(relative.lower), upper: moved(relative.upper) },
            area(relative.sides()),
        ))
    }

    /// Reads the list of quads at byte `first`, and says whether it stays inside `bounds`. Returns `None` if the
    /// list has no end.
    fn quads(&self, first: usize, bounds: Option<Bounds>) -> Option<(Leaf, bool)> {
        let (mut leaf, mut is_inside) = (Leaf::default(), true);
        for at in (first..self.0.len()).step_by(64) {
            let (flags, vertices) =
                (self.read::<u32>(at + 12), self.read::<[[f32; 3]; 4]>(at + 16));
            let is_pair = flags >> 16 & 63 != 0;
            leaf.items += 1;
            leaf.triangles += if is_pair { 2 } else { 1 };
            leaf.bytes += 64;
            leaf.bytes_used += if is_pair { 64 } else { 52 };
            is_inside &= bounds.is_none_or(|it| vertices.iter().all(|&vertex| it.contains(vertex)));
            if flags >> 22 & 1 == 1 {
                return Some((leaf, is_inside));
            }
        }
        None
    }

    /// Reads the procedural list that starts at `entry` of the block at byte `at`, and gives its first and last
    /// entries. Returns `None` if the list has no end.
    fn entries(&self, mut at: usize, mut entry: u32) -> Option<(Leaf, [Place; 2])> {
        let first = Place { offset: at, entry: Some(entry) };
        let mut leaf = Leaf::default();
        while at < self.0.len() {
            let flags: u32 = self.read(at + 8);
            let entries = Some(flags & 15).filter(|&entries| entry < entries && entries <= 13)?;
            if entry == 0 {
                leaf.bytes += 64;
                leaf.bytes_used += u64::from(64 - 4 * (13 - entries));
            }
            leaf.items += 1;
            if flags >> (19 + entry) & 1 == 1 {
                return Some((leaf, [first, Place { offset: at, entry: Some(entry) }]));
            }
            (at, entry) = if entry + 1 == entries { (at + 64, 0) } else { (at, entry + 1) };
        }
        None
    }
}

impl Nodes for Qbvh6<'_> {
    fn slots(&self, node: usize) -> impl Iterator<Item = usize> {
        let block = self.block(node);
        (0..6).filter(move |slot| block[28 + slot] <= block[34 + slot])
    }

    fn may_be_empty_scene(&self, root: usize) -> bool {
        self.0[root + 16] == 0
    }

    fn child(&self, node: usize, slot: usize, figures: &mut Figures) -> Option<Child> {
        let block = self.block(node);
        let slot_box =
            self.slot_box(node, slot).inspect_err(|&kind| figures.fault(kind, node)).ok();
        let mut refuse = |kind, offset| {
            figures.fault(kind, offset);
            None
        };
        let field = block[22 + slot] >> 2 & 15;
        let (kind, start) = if block[16] == 0 { (field, 0) } else { (block[16], field) };
        let size = match kind {
            0 | 3 | 4 => 64,
            1 => 128,
            _ => return refuse(FaultKind::UnknownType, node),
        };
        let steps: i64 = block[22..22 + slot].iter().map(|it| i64::from(it & 3)).sum();
        let offset = node as i64 + 64 * (i64::from(self.read::<i32>(node + 12)) + steps);
        if offset < 0 || offset + size > self.0.len() as i64 {
            return refuse(FaultKind::ChildOutsideBuffer, node);
        }
        let (offset, area) = (offset as usize, slot_box.map_or(0.0, |(_, area)| area));
        let whole_blocks = |(leaf, is_inside): (Leaf, bool)| {
            let ends = [offset, offset + leaf.bytes as usize - 64].map(Place::block);
            ((leaf, ends), is_inside)
        };
        let instance = Leaf { items: 1, triangles: 0, bytes: 128, bytes_used: 128 };
        let found = match kind {
            0 => return Some(Child { ends: [Place::block(offset); 2], area, leaf: None }),
            1 => Some(whole_blocks((instance, true))),
            3 => self.entries(offset, start.into()).zip(Some(true)),
            _ => self.quads(offset, slot_box.map(|(bounds, _)| bounds.grown())).map(whole_blocks),
        };
        let Some(((leaf, ends), is_inside)) = found else {
            return refuse(FaultKind::EndlessLeaf, offset);
        };
        if !is_inside {
            figures.fault(FaultKind::LeafOutsideParent, offset);
        }
        Some(Child { ends, area, leaf: Some(leaf) })
    }
}
