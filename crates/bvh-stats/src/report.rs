//! [`Report`], the figures and faults of a tree, and how it is decoded from the bytes that the kernels write.

use crate::format::TreeKind;
use crate::raw::{RawReport, signature};
use crate::{Error, Fault, FaultKind, area};

/// The figures and faults of a tree. Counts are exact, and the figures of the surface area heuristic (SAH) are
/// within a relative 1e-5. On one device every run gives the same bits, even for a faulty tree.
///
/// A box with sides x, y, z has the area `x * (y + z) + y * z`. A ratio whose divisor is zero is given as 0. For a
/// faulty tree, the figures cover what could be read: an invalid box has no area, and a leaf or an area counts once
/// for each slot that leads to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The number of inner nodes, including the root.
    pub inner_nodes: u64,
    /// The number of child slots in the inner nodes that are not empty.
    pub valid_children: u64,
    /// The number of leaves, that is, of slots whose child is not an inner node.
    pub leaves: u64,
    /// The number of quads, procedural entries and instances in the leaves or, for a binary tree, of primitives.
    pub leaf_items: u64,
    /// The number of triangles in all the quads.
    pub triangles: u64,
    /// The number of levels on the longest path. The root is level 1, and a leaf counts as a level.
    pub max_depth: u32,
    /// The number of leaves at each depth, from 0 to `max_depth`. There are none at depth 0.
    pub leaves_by_depth: Vec<u64>,
    /// The number of leaves that are not inside their parent's box. They are counted even if [spatial
    /// splits](crate::Format::spatial_splits) make them no fault.
    pub leaves_outside_parent: u64,
    /// The sum of the inner nodes' areas, divided by `root_area`.
    pub sah_nodes: f64,
    /// The sum of the leaves' areas, divided by `root_area`.
    pub sah_leaves: f64,
    /// The sum of the leaves' weighted areas, divided by `root_area`. A leaf's weight is its number of triangles
    /// or, if it has none, of items.
    pub sah_leaves_weighted: f64,
    /// The area of the root's box. For QBVH6 that box is the union of the root's slot boxes, grown on every side by
    /// 2^-23 times its largest absolute coordinate.
    pub root_area: f64,
    /// The area of the scene box, if a header leads to the root.
    pub header_area: Option<f64>,
    /// The share of the inner nodes' slots that are not empty.
    pub node_utilisation: f64,
    /// The share of `leaf_bytes` that is not a one-triangle quad's spare vertex or an unused
    /// procedural entry.
    pub leaf_utilisation: f64,
    /// The number of bytes in inner nodes.
    pub node_bytes: u64,
    /// The number of bytes in leaves.
    pub leaf_bytes: u64,
    /// The number of bytes in all the blocks that were given, including the header.
    pub buffer_bytes: u64,
    /// One entry for each kind of fault that occurs.
    pub faults: Vec<Fault>,
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl Report {
    /// The size of a report on the GPU in bytes, which is a multiple of 8.
    pub const SIZE: u64 = size_of::<RawReport>() as u64;

    /// Decodes the [`SIZE`](Self::SIZE) bytes that an [`Inspection`](crate::Inspection) wrote at the start of
    /// `bytes`.
    ///
    /// # Errors
    /// Fails with [`Error::TooShort`] if there are too few bytes, and with [`Error::InvalidArgument`] if no
    /// inspection wrote them.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (argument, len) = ("bytes", bytes.len() as u64);
        let bytes = bytes.get(..size_of::<RawReport>());
        let raw: RawReport = bytemuck::pod_read_unaligned(bytes.ok_or(Error::TooShort {
            argument,
            len,
            needed: Self::SIZE,
        })?);
        let tree_kind =
            TreeKind::ALL.into_iter().find(|&tree_kind| signature(tree_kind) == raw.signature);
        tree_kind.map(|tree_kind| Self::decode(&raw, tree_kind)).ok_or_else(|| {
            Error::InvalidArgument {
                argument,
                reason: "they hold no report: read them back after the plan has run".into(),
            }
        })
    }

    fn decode(raw: &RawReport, tree_kind: TreeKind) -> Self {
        let (sums, block_size) = (&raw.sums, u64::from(raw.block_size));
        let deepest = raw.levels.iter().rposition(|level| level.inner_nodes | level.leaves != 0);
        let levels = &raw.levels[..=deepest.unwrap_or(0)];
        let leaves_by_depth: Vec<u64> = levels.iter().map(|level| level.leaves.into()).collect();
        let inner_nodes: u64 = levels.iter().map(|level| u64::from(level.inner_nodes)).sum();
        let slots = inner_nodes * u64::from(tree_kind.width());
        let leaf_bytes = sums.leaf_blocks.count().saturating_mul(block_size);

        let root_area = area::root_area(tree_kind, &raw.root);
        // The kernels leave the root's area out. Level 1 has one inner node if the root is one, and otherwise none.
        let node_area = sums.node_area.area() + root_area * f64::from(raw.levels[1].inner_nodes);

        let mut faults = decode_faults(raw, block_size);
        let is_outside = |fault: &Fault| fault.kind == FaultKind::LeafOutsideParent;
        let leaves_outside_parent =
            faults.iter().find(|it| is_outside(it)).map_or(0, |it| it.count);
        faults.retain(|fault| raw.spatial_splits == 0 || !is_outside(fault));

        Self {
            inner_nodes,
            valid_children: sums.children.count(),
            leaves: leaves_by_depth.iter().sum(),
            leaf_items: sums.items.count(),
            triangles: sums.triangles.count(),
            max_depth: levels.len() as u32 - 1,
            leaves_by_depth,
            leaves_outside_parent,
            sah_nodes: ratio(node_area, root_area),
            sah_leaves: ratio(sums.leaf_area.area(), root_area),
            sah_leaves_weighted: ratio(sums.weighted_area.area(), root_area),
            root_area,
            header_area: (raw.has_header != 0).then(|| area::box_area(raw.scene_box)),
            node_utilisation: ratio(sums.children.count() as f64, slots as f64),
            leaf_utilisation: ratio(4.0 * sums.used_words.count() as f64, leaf_bytes as f64),
            node_bytes: inner_nodes * block_size,
            leaf_bytes,
            buffer_bytes: u64::from(raw.blocks) * block_size,
            faults,
        }
    }

    /// Whether the tree has no fault.
    pub fn is_sound(&self) -> bool {
        self.faults.is_empty()
    }

    /// Returns the total SAH cost, `sah_nodes + sah_leaves`.
    pub fn sah_total(&self) -> f64 {
        self.sah_nodes + self.sah_leaves
    }

    /// Returns the share of `buffer_bytes` that inner nodes take up.
    pub fn node_share(&self) -> f64 {
        ratio(self.node_bytes as f64, self.buffer_bytes as f64)
    }

    /// Returns the share of `buffer_bytes` that leaves take up.
    pub fn leaf_share(&self) -> f64 {
        ratio(self.leaf_bytes as f64, self.buffer_bytes as f64)
    }
}

/// Returns an entry for each kind of fault that occurred.
fn decode_faults(raw: &RawReport, block_size: u64) -> Vec<Fault> {
    let kinds = FaultKind::ALL.into_iter().zip(raw.sums.faults).zip(raw.offenders);
    let faults = kinds.map(|(((kind, _), sum), offender)| {
        let is_primitive =
            matches!(kind, FaultKind::MissingPrimitive | FaultKind::RepeatedPrimitive);
        let first_offset = if is_primitive { 0 } else { u64::from(!offender) * block_size };
        Fault {
            kind,
            count: sum.count(),
            first_offset,
            first_primitive: is_primitive.then_some(!offender),
        }
    });
    faults.filter(|fault| fault.count > 0).collect()
}
