//! What can be wrong with a tree.

use std::fmt;

/// All the occurrences of one kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What is wrong.
    pub kind: FaultKind,
    /// How many slots show it; for [`FaultKind::ChildlessNode`], how many nodes. For
    /// [`FaultKind::ReachedTwice`], a leaf's first and last block or entry count separately.
    pub count: u64,
    /// The lowest offset of an offender, in bytes from the start of the tree.
    pub first_offset: u64,
    /// For primitives that are missing or repeated, the lowest of them. The offset is then 0.
    pub first_primitive: Option<u32>,
}

/// A way for a tree to be unsound. Each says which block is the offender.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// No root was given and the tree starts with no known header. The offset is 0.
    UnknownHeader,
    /// This node has a child outside the buffer. For a root outside it, the offset is 0.
    ChildOutsideBuffer,
    /// This node has a child of an unknown type.
    UnknownType,
    /// This inner node has no children, and is not the root of an empty scene.
    ChildlessNode,
    /// This block is part of a cycle, or more than one slot leads to it: as an inner node, or as the
    /// start or the end of a leaf. Leaf lists that overlap share their end. Procedural leaves may
    /// share a block, but not an entry.
    ReachedTwice,
    /// This leaf's list meets the end of the buffer, or an entry that cannot exist, before its last
    /// item.
    EndlessLeaf,
    /// This node, or the header at offset 0, stores a box with an infinite or NaN coordinate.
    NonFiniteBox,
    /// This node stores a box whose lower corner lies above its upper one.
    InvertedBox,
    /// This leaf is not inside its parent's box: a quad's vertices, or a binary leaf's box.
    LeafOutsideParent,
    /// This inner node of a binary tree is not inside its parent's box.
    NodeOutsideParent,
    /// This node has children below the [depth limit](crate::Format::depth_limit).
    TooDeep,
    /// No leaf that the walk reaches names these [primitives](crate::Format::primitives).
    MissingPrimitive,
    /// These primitives are named more than once.
    RepeatedPrimitive,
    /// This leaf, or this block of a list, names a primitive past their number.
    PrimitiveOutOfRange,
}

impl FaultKind {
    /// In the order of the report, each with its name in WGSL.
    pub(crate) const ALL: [(Self, &str); 14] = [
        (Self::UnknownHeader, "UPS_FAULT_UNKNOWN_HEADER"),
        (Self::ChildOutsideBuffer, "UPS_FAULT_CHILD_OUTSIDE_BUFFER"),
        (Self::UnknownType, "UPS_FAULT_UNKNOWN_TYPE"),
        (Self::ChildlessNode, "UPS_FAULT_CHILDLESS_NODE"),
        (Self::ReachedTwice, "UPS_FAULT_REACHED_TWICE"),
        (Self::EndlessLeaf, "UPS_FAULT_ENDLESS_LEAF"),
        (Self::NonFiniteBox, "UPS_FAULT_NON_FINITE_BOX"),
        (Self::InvertedBox, "UPS_FAULT_INVERTED_BOX"),
        (Self::LeafOutsideParent, "UPS_FAULT_LEAF_OUTSIDE_PARENT"),
        (Self::NodeOutsideParent, "UPS_FAULT_NODE_OUTSIDE_PARENT"),
        (Self::TooDeep, "UPS_FAULT_TOO_DEEP"),
        (Self::MissingPrimitive, "UPS_FAULT_MISSING_PRIMITIVE"),
        (Self::RepeatedPrimitive, "UPS_FAULT_REPEATED_PRIMITIVE"),
        (Self::PrimitiveOutOfRange, "UPS_FAULT_PRIMITIVE_OUT_OF_RANGE"),
    ];
}

impl fmt::Display for FaultKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::UnknownHeader => "unknown header",
            Self::ChildOutsideBuffer => "child outside the buffer",
            Self::UnknownType => "unknown type",
            Self::ChildlessNode => "inner node with no children",
            Self::ReachedTwice => "node reached twice, or a cycle",
            Self::EndlessLeaf => "leaf list with no end",
            Self::NonFiniteBox => "non-finite box",
            Self::InvertedBox => "inverted box",
            Self::LeafOutsideParent => "leaf outside its parent's box",
            Self::NodeOutsideParent => "inner node outside its parent's box",
            Self::TooDeep => "child below the depth limit",
            Self::MissingPrimitive => "missing primitive",
            Self::RepeatedPrimitive => "repeated primitive",
            Self::PrimitiveOutOfRange => "primitive out of range",
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, count, first_offset, first_primitive } = self;
        match first_primitive {
            Some(primitive) => {
                write!(formatter, "{kind}: {count}, the first is number {primitive}")
            }
            None => write!(formatter, "{kind}: {count}, the first at byte {first_offset}"),
        }
    }
}
