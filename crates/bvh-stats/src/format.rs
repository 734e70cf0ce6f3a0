//! What the caller says about a tree.

use bytemuck::{Pod, Zeroable};

use crate::{Error, NodeLayout};

/// A node of a [`Format::binary`] tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BinaryNode {
    /// The lower corner of its box.
    pub lower: [f32; 3],
    /// The upper corner of its box.
    pub upper: [f32; 3],
    /// A leaf's first primitive, or the index of an inner node's first child. The second child
    /// follows the first.
    pub first: u32,
    /// A leaf's number of primitives; 0 marks an inner node.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Qbvh6,
    Binary,
}

impl Layout {
    pub(crate) const ALL: [Self; 2] = [Self::Qbvh6, Self::Binary];

    /// The bits that the walk keeps for each block; see `child.wgsl`.
    pub(crate) fn marks(self) -> u32 {
        match self {
            Self::Qbvh6 => 16,
            Self::Binary => 2,
        }
    }

    /// Slots in an inner node.
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Qbvh6 => 6,
            Self::Binary => 2,
        }
    }
}

/// How a tree is laid out and what to expect of it.
///
/// ```
/// # use upsweep_bvh_stats::Format;
/// let format = Format::qbvh6().root(192).spatial_splits();
/// assert_eq!(format.block_size(), 64);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Format {
    pub(crate) layout: Layout,
    /// Of a binary tree.
    pub(crate) nodes: NodeLayout,
    pub(crate) primitives: Option<u32>,
    root: Option<u64>,
    pub(crate) spatial_splits: bool,
    pub(crate) depth_limit: u32,
}

impl Format {
    /// The levels that are walked unless [`depth_limit`](Self::depth_limit) says otherwise.
    pub const DEFAULT_DEPTH_LIMIT: u32 = 64;
    /// The most levels that can be walked.
    pub const MAX_DEPTH_LIMIT: u32 = 1024;

    /// Intel's 6-wide quantised tree, in blocks of 64 bytes, with quad, procedural and instance
    /// leaves. The root is where the Level Zero or GRL header at the start says.
    pub fn qbvh6() -> Self {
        Self::of(Layout::Qbvh6)
    }

    /// An array of [`BinaryNode`]s, a block each, whose root is the first.
    ///
    /// The empty scene has no nodes, or a single one whose `first` and `count` are 0. In a longer
    /// array, such as a buffer that was never written, that root is a
    /// [`ChildlessNode`](crate::FaultKind::ChildlessNode).
    pub fn binary() -> Self {
        Self::of(Layout::Binary)
    }

    /// The same for nodes that lie in another way, a block each.
    pub fn binary_as(layout: NodeLayout) -> Self {
        Self { nodes: layout, ..Self::binary() }
    }

    fn of(layout: Layout) -> Self {
        Self {
            layout,
            nodes: NodeLayout::PLAIN,
            primitives: None,
            root: None,
            spatial_splits: false,
            depth_limit: Self::DEFAULT_DEPTH_LIMIT,
        }
    }

    /// Puts the root `offset` bytes, a whole number of blocks, after the start of the tree. A QBVH6
    /// tree then needs no header.
    pub fn root(self, offset: u64) -> Self {
        Self { root: Some(offset), ..self }
    }

    /// Says that the leaves should name each of the primitives `0..count` once. Those that are missing,
    /// repeated or out of range are then faults.
    ///
    /// In a QBVH6 tree, that is the index of each triangle, procedural entry and instance, whatever its
    /// geometry. It takes 4 more bytes of scratch for each primitive, and there 8 for each block.
    pub fn primitives(self, count: u32) -> Self {
        Self { primitives: Some(count), ..self }
    }

    /// Says that the builder clipped boxes, so that neither a leaf outside its parent's box nor a repeated
    /// primitive is a fault.
    pub fn spatial_splits(self) -> Self {
        Self { spatial_splits: true, ..self }
    }

    /// Walks at most `levels` levels, counting the root's and the leaves'. Anything deeper is
    /// [`FaultKind::TooDeep`](crate::FaultKind::TooDeep). Each level costs a dispatch, whether or
    /// not the tree reaches it.
    pub fn depth_limit(self, levels: u32) -> Self {
        Self { depth_limit: levels, ..self }
    }

    /// Bytes in a block, the unit of a tree's [`Slice`](crate::Slice) and [`Count`](crate::Count).
    pub fn block_size(&self) -> u64 {
        match self.layout {
            Layout::Qbvh6 => 64,
            Layout::Binary => self.nodes.size.into(),
        }
    }

    /// Checks the options, and gives the root's block as the kernels take it.
    pub(crate) fn checked_root(&self) -> Result<u32, Error> {
        let (levels, max) = (self.depth_limit, Self::MAX_DEPTH_LIMIT);
        if !(1..=max).contains(&levels) {
            let reason = format!("it is {levels}: use 1 to {max} levels");
            return Err(Error::InvalidArgument { argument: "depth_limit", reason });
        }
        let Some(offset) = self.root else { return Ok(u32::MAX) };
        let size = self.block_size();
        if !offset.is_multiple_of(size) || offset > u32::MAX.into() {
            let reason = format!("it is at byte {offset}: use a multiple of {size} below 4 GiB");
            return Err(Error::InvalidArgument { argument: "root", reason });
        }
        Ok((offset / size) as u32)
    }
}
