//! [`Format`], in which the caller says how a tree is stored and what to check.

use bytemuck::{Pod, Zeroable};

use crate::{Error, NodeLayout};

/// A node of a [`Format::binary`] tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BinaryNode {
    /// The lower corner of the node's box.
    pub lower: [f32; 3],
    /// The upper corner of the node's box.
    pub upper: [f32; 3],
    /// A leaf's first primitive, or the index of an inner node's first child. The second child
    /// follows the first.
    pub first: u32,
    /// A leaf's number of primitives; 0 marks an inner node.
    pub count: u32,
}

/// The kinds of tree. Each has a file in `shaders/bvh_stats/format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TreeKind {
    Qbvh6,
    Binary,
}

impl TreeKind {
    pub(crate) const ALL: [Self; 2] = [Self::Qbvh6, Self::Binary];

    /// Returns how many bits the walk keeps for each block, to record how it has been reached (see `tree.wgsl`).
    /// QBVH6 needs 13 more for procedural entries, and the number must divide 32.
    pub(crate) fn marks(self) -> u32 {
        match self {
            Self::Qbvh6 => 16,
            Self::Binary => 2,
        }
    }

    /// Returns the number of child slots in an inner node.
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Qbvh6 => 6,
            Self::Binary => 2,
        }
    }
}

/// How a tree is stored, and which checks to make on it.
///
/// ```
/// use upsweep_bvh_stats::Format;
///
/// let format = Format::qbvh6().root(192).spatial_splits();
/// assert_eq!(format.block_size(), 64);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Format {
    pub(crate) tree_kind: TreeKind,
    /// The layout of a binary tree's nodes. QBVH6 ignores it.
    pub(crate) nodes: NodeLayout,
    pub(crate) primitives: Option<u32>,
    root: Option<u64>,
    pub(crate) spatial_splits: bool,
    pub(crate) depth_limit: u32,
}

impl Format {
    /// The number of levels that are walked, unless [`depth_limit`](Self::depth_limit) sets another.
    pub const DEFAULT_DEPTH_LIMIT: u32 = 64;
    /// The most levels that can be walked.
    pub const MAX_DEPTH_LIMIT: u32 = 1024;

    /// Intel's 6-wide quantised tree, in blocks of 64 bytes, with quad, procedural and instance leaves. The Level
    /// Zero or GRL header at the start of the tree says where the root is.
    pub fn qbvh6() -> Self {
        Self::of(TreeKind::Qbvh6)
    }

    /// A binary tree that is an array of [`BinaryNode`]s. Each node is one block, and the root is the first.
    ///
    /// An empty scene has no nodes, or a single node whose `first` and `count` are 0. In a longer array, such as a
    /// buffer that was never written, such a root is a [`ChildlessNode`](crate::FaultKind::ChildlessNode).
    pub fn binary() -> Self {
        Self::of(TreeKind::Binary)
    }

    /// A binary tree whose nodes have the given `layout`. Each node is one block, and the root is the first.
    pub fn binary_as(layout: NodeLayout) -> Self {
        Self { nodes: layout, ..Self::binary() }
    }

    fn of(tree_kind: TreeKind) -> Self {
        Self {
            tree_kind,
            nodes: NodeLayout::PLAIN,
            primitives: None,
            root: None,
            spatial_splits: false,
            depth_limit: Self::DEFAULT_DEPTH_LIMIT,
        }
    }

    /// Says that the root is `offset` bytes after the start of the tree, which must be a whole number of blocks. A
    /// QBVH6 tree then needs no header.
    pub fn root(self, offset: u64) -> Self {
        Self { root: Some(offset), ..self }
    }

    /// Checks that the leaves reference each of the primitives `0..count` exactly once. A primitive that is
    /// missing, repeated or out of range is then a fault.
    ///
    /// In a QBVH6 tree, a primitive is the index of a triangle, a procedural entry or an instance, whichever
    /// geometry it belongs to. The check takes 4 more bytes of scratch for each primitive, and for QBVH6 another 8
    /// for each block.
    pub fn primitives(self, count: u32) -> Self {
        Self { primitives: Some(count), ..self }
    }

    /// Says that the builder used spatial splits, which clip boxes and put a primitive in several leaves. Then
    /// neither a leaf outside its parent's box nor a repeated primitive is a fault.
    pub fn spatial_splits(self) -> Self {
        Self { spatial_splits: true, ..self }
    }

    /// Walks at most `levels` levels, counting the root's and the leaves'. Anything deeper is
    /// [`FaultKind::TooDeep`](crate::FaultKind::TooDeep). Each level costs a dispatch, whether or
    /// not the tree reaches it.
    pub fn depth_limit(self, levels: u32) -> Self {
        Self { depth_limit: levels, ..self }
    }

    /// Returns the size of a block in bytes. A tree's [`Slice`](crate::Slice) and [`Count`](crate::Count) are
    /// measured in blocks.
    pub fn block_size(&self) -> u64 {
        match self.tree_kind {
            TreeKind::Qbvh6 => 64,
            TreeKind::Binary => self.nodes.size.into(),
        }
    }

    /// Checks the depth limit and the root's offset. Returns the root's block, or `u32::MAX` if the kernel must
    /// find it.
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
