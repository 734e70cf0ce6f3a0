//! Where the parts of a binary tree's node lie.

use crate::Error;

/// How the nodes of a binary tree lie, for [`Format::binary_as`](crate::Format::binary_as). Each node holds
/// its own box. Sizes and offsets are in bytes, and are multiples of 4.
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
    /// Of a node, from 28 to 256. Each size compiles kernels of its own.
    pub size: u32,
    /// Where the three `f32` of its lower corner start.
    pub lower: u32,
    /// Where those of its upper corner start.
    pub upper: u32,
    /// Where an inner node has the `u32` index of its first child.
    pub left: u32,
    /// Where it has that of its second, unless that directly follows the first.
    pub right: Option<u32>,
    /// What tells a leaf.
    pub leaves: Leaves,
}

/// Which nodes are leaves, and which primitives they hold. Each field but `marker` is the offset of a `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant names its fields")]
pub enum Leaves {
    /// Those whose `count` is not 0. They hold that many primitives from `first` on.
    Counted { first: u32, count: u32 },
    /// Those that have `marker` `at` that place, such as all ones for a child. They hold one `primitive`.
    Marked { at: u32, marker: u32, primitive: u32 },
    /// The last `n` of `2n - 1` nodes. They hold one `primitive` or, without that, the one of their own number.
    Last { primitive: Option<u32> },
}

upsweep_kernels::params! {
    /// The same in words, as `format/binary.wgsl` takes it.
    pub(crate) struct NodeParams {
        lower_word: u32,
        upper_word: u32,
        left_word: u32,
        right_word: u32,
        leaf_rule: u32,
        leaf_word: u32,
        leaf_marker: u32,
        primitive_word: u32,
    }
}

impl NodeLayout {
    /// That of tinybvh's `BVH::BVHNode`. Its leaves name places in `primIdx`, so the number of
    /// [`primitives`](crate::Format::primitives) is that of the used places.
    pub const TINYBVH: Self = Self {
        size: 32,
        lower: 0,
        upper: 16,
        left: 12,
        right: None,
        leaves: Leaves::Counted { first: 12, count: 28 },
    };

    /// That of [`BinaryNode`](crate::BinaryNode).
    pub(crate) const PLAIN: Self = Self {
        upper: 12,
        left: 24,
        leaves: Leaves::Counted { first: 24, count: 28 },
        ..Self::TINYBVH
    };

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
