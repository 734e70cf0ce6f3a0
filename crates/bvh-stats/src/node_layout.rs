//! [`NodeLayout`], which says where a binary tree's node keeps its box, its children and its primitives.

use crate::Error;

/// The memory layout of a binary tree's nodes, for [`Format::binary_as`](crate::Format::binary_as). Each node must
/// hold its own box. Sizes and offsets are in bytes, and must be multiples of 4.
///
/// ```
/// use upsweep_bvh_stats::{Format, Leaves, NodeLayout, blocking};
///
/// // A Karras tree: two child indices and a box, with the leaves after the inner nodes.
/// let leaves = Leaves::Last { primitive: None };
/// let layout = NodeLayout { size: 32, left: 0, right: Some(4), lower: 8, upper: 20, leaves };
/// let one = 1f32.to_bits();
/// let nodes = [[2, 1, 0, 0, 0, one, one, one], [0, 0, 0, 0, 0, one, one, 0], [0, 0, 0, 0, 0, 0, one, one]];
/// let report = blocking::inspect(Format::binary_as(layout).primitives(2), &nodes)?;
/// assert!(report.is_sound() && report.leaves == 2);
/// # Ok::<(), upsweep_bvh_stats::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeLayout {
    /// The size of a node, from 28 to 256 bytes. Each size needs kernels of its own to be compiled.
    pub size: u32,
    /// The offset of the box's lower corner, which is three `f32`.
    pub lower: u32,
    /// The offset of the box's upper corner, which is three `f32`.
    pub upper: u32,
    /// The offset of the `u32` index of an inner node's first child.
    pub left: u32,
    /// The offset of the `u32` index of the second child, or `None` if that child is always the node after the
    /// first.
    pub right: Option<u32>,
    /// How to recognise a leaf, and where it keeps its primitives.
    pub leaves: Leaves,
}

/// How to tell a leaf from an inner node, and which primitives a leaf holds. Each offset is that of a `u32` within
/// the node, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Leaves {
    /// A node is a leaf if its count of primitives is not 0. It holds that many consecutive primitives.
    Counted {
        /// The offset of the index of a leaf's first primitive.
        first: u32,
        /// The offset of a leaf's number of primitives, which is 0 in an inner node.
        count: u32,
    },
    /// A node is a leaf if one of its words holds a marker, such as `u32::MAX` in place of a child. It holds one
    /// primitive.
    Marked {
        /// The offset of the word that is compared with `marker`.
        at: u32,
        /// The value that the word has in a leaf.
        marker: u32,
        /// The offset of the index of a leaf's primitive.
        primitive: u32,
    },
    /// The leaves are the last `n` of the `2n - 1` nodes. Each holds one primitive.
    Last {
        /// The offset of the index of a leaf's primitive. With `None`, leaf number `i` holds primitive `i`.
        primitive: Option<u32>,
    },
}

upsweep_kernels::params! {
    /// A checked [`NodeLayout`] for `format/binary.wgsl`. Offsets are in words, and `u32::MAX` stands for `None`.
    pub(crate) struct NodeParams {
        lower_word: u32,
        upper_word: u32,
        left_word: u32,
        right_word: u32,
        /// The variant of [`Leaves`]: 0 for `Counted`, 1 for `Marked` and 2 for `Last`.
        leaf_rule: u32,
        /// The word that holds the count or the marker.
        leaf_word: u32,
        leaf_marker: u32,
        primitive_word: u32,
    }
}

impl NodeLayout {
    /// The layout of tinybvh's `BVH::BVHNode`. Its leaves reference entries of the array `primIdx`, so pass the
    /// number of used entries to [`Format::primitives`](crate::Format::primitives).
    pub const TINYBVH: Self = Self {
        size: 32,
        lower: 0,
        upper: 16,
        left: 12,
        right: None,
        leaves: Leaves::Counted { first: 12, count: 28 },
    };

    /// The layout of the trees that `upsweep-bvh` builds.
    pub const UPSWEEP: Self = Self {
        leaves: Leaves::Marked { at: 12, marker: u32::MAX, primitive: 28 },
        ..Self::TINYBVH
    };

    /// The layout of [`BinaryNode`](crate::BinaryNode).
    pub(crate) const PLAIN: Self = Self {
        upper: 12,
        left: 24,
        leaves: Leaves::Counted { first: 24, count: 28 },
        ..Self::TINYBVH
    };

    /// Checks that every field is aligned and lies inside the node, and converts the layout for the kernels.
    pub(crate) fn checked(&self) -> Result<NodeParams, Error> {
        let size = self.size;
        let invalid = |reason| Error::InvalidArgument { argument: "layout", reason };
        if !(28..=256).contains(&size) || !size.is_multiple_of(4) {
            return Err(invalid(format!(
                "a node has {size} bytes: make it a multiple of 4 from 28 to 256"
            )));
        }
        let words = |name: &str, offset: Option<u32>, bytes: u32| match offset {
            Some(offset) if offset > size - bytes || !offset.is_multiple_of(4) => {
                Err(invalid(format!(
                    "`{name}` is at byte {offset}: make it a multiple of 4 up to {}",
                    size - bytes
                )))
            }
            _ => Ok(offset.map_or(u32::MAX, |offset| offset / 4)),
        };
        let (leaf_rule, leaf_word, leaf_marker, primitive_word) = match self.leaves {
            Leaves::Counted { first, count } => {
                (0, words("count", Some(count), 4)?, 0, words("first", Some(first), 4)?)
            }
            Leaves::Marked { at, marker, primitive } => {
                (1, words("at", Some(at), 4)?, marker, words("primitive", Some(primitive), 4)?)
            }
            Leaves::Last { primitive } => (2, 0, 0, words("primitive", primitive, 4)?),
        };
        Ok(NodeParams {
            lower_word: words("lower", Some(self.lower), 12)?,
            upper_word: words("upper", Some(self.upper), 12)?,
            left_word: words("left", Some(self.left), 4)?,
            right_word: words("right", self.right, 4)?,
            leaf_rule,
            leaf_word,
            leaf_marker,
            primitive_word,
        })
    }
}
