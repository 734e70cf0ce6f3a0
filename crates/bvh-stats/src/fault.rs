//! The kinds of fault that a tree can have.

use std::fmt;

/// All the occurrences of one kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What is wrong.
    pub kind: FaultKind,
    /// How many slots show the fault. [`FaultKind::ChildlessNode`] counts nodes instead, and missing or repeated
    /// primitives count once each. For [`FaultKind::ReachedTwice`], a leaf's first and last block or entry count
    /// separately.
    pub count: u64,
    /// The lowest offset of an offending block, in bytes from the start of the tree. Each [`FaultKind`] says which
    /// block that is.
    pub first_offset: u64,
    /// The lowest primitive that is missing or repeated, for those two kinds. `first_offset` is then 0.
    pub first_primitive: Option<u32>,
}

/// A way in which a tree can be unsound. Each variant says which block is the offender that [`Fault::first_offset`]
/// reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// No root was given, and the tree does not start with a known header. The offset is 0.
    UnknownHeader,
    /// A node has a child outside the buffer, and is the offender. If the root itself is outside, the offset is 0.
    ChildOutsideBuffer,
    /// A node has a child of an unknown type, and is the offender.
    UnknownType,
    /// An inner node has no children, and is not the root of an empty scene. That node is the offender.
    ChildlessNode,
    /// A block is part of a cycle, or more than one slot leads to it, as an inner node or as the start or end of a
    /// leaf. That block is the offender. Leaf lists that overlap show this fault at their shared end. Procedural
    /// leaves may share a block, but not an entry.
    ReachedTwice,
    /// A leaf's list reaches the end of the buffer, or an entry that cannot exist, before its last item. The
    /// offender is the leaf's first block.
    EndlessLeaf,
    /// A box has an infinite or NaN coordinate. The offender is the node that stores it, or the header at offset 0.
    NonFiniteBox,
    /// A box's lower corner lies above its upper one. The offender is the node that stores it.
    InvertedBox,
    /// A quad's vertices, or a binary leaf's box, are not inside the parent's box. The leaf is the offender.
    LeafOutsideParent,
    /// An inner node of a binary tree is not inside its parent's box, and is the offender.
    NodeOutsideParent,
    /// A node has children below the [depth limit](crate::Format::depth_limit), and is the offender.
    TooDeep,
    /// One of the [primitives](crate::Format::primitives) is not referenced by any leaf that the walk reaches.
    /// [`Fault::first_primitive`] gives the lowest.
    MissingPrimitive,
    /// A primitive is referenced more than once. [`Fault::first_primitive`] gives the lowest.
    RepeatedPrimitive,
    /// A leaf references a primitive past the number of [primitives](crate::Format::primitives). The offender is
    /// the leaf, or the block of its list that holds the reference.
    PrimitiveOutOfRange,
}

impl FaultKind {
    /// Every kind, in the order of the report's arrays, with the name of the WGSL constant that holds its index.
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
