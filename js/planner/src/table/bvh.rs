//! The options of `inspectBvh`.

use super::*;

options! {
    /// Where the fields of a binary BVH's node lie. All sizes and offsets are in bytes, and are multiples of 4.
    object NodeLayout(leaves: Leaves) {
        /// The size of a node, from 28 to 256.
        size: u32,
        /// The offset of the three `f32` of the box's lower corner.
        lower: u32,
        /// The offset of the three `f32` of the box's upper corner.
        upper: u32,
        /// The offset of the `u32` index of an inner node's first child.
        left: u32,
        /// The offset of the `u32` index of the second child. Without it, the second child directly follows the
        /// first.
        right: Option<u32>,
    };

    group CountedLeaves {
        /// The offset of the `u32` index of a leaf's first primitive.
        first: u32,
        /// The offset of the `u32` number of a leaf's primitives.
        count: u32,
    };

    group MarkedLeaves {
        /// The offset of the `u32` that is compared with `marker`.
        at: u32,
        /// The value that marks a leaf, such as 0xffffffff in place of a child's index.
        marker: u32,
        /// The offset of the `u32` index of a leaf's one primitive.
        primitive: u32,
    };

    group LastLeaves {
        /// The offset of the `u32` index of a leaf's one primitive. Without it, leaf `i` holds primitive `i`.
        primitive: Option<u32>,
    };

    /// The options of `Upsweep.inspectBvh`.
    operation InspectBvhOptions {
        /// The kind of tree: one from `buildBvh`, another binary one, tinybvh's `BVH`, or Intel's 6-wide quantised
        /// tree.
        format: TreeFormat,
        /// The layout of a `"binary"` tree's nodes. By default a node has 32 bytes: two corners, `first` and `count`.
        layout: Option<Nested<NodeLayout>>,
        /// The number of primitives in the scene. The report then lists a fault unless the leaves name each exactly
        /// once.
        primitives: Option<u32>,
        /// The tree. Its `length` is in blocks: nodes of a binary tree, or 64 bytes of a QBVH6 tree.
        tree: Operand,
        /// Receives `Upsweep.bvhReportSize` bytes, which `Upsweep.bvhReport` decodes.
        report: Operand,
        /// The offset of the root from the start of the tree, in bytes.
        root: Option<u64>,
        /// Says that the tree has spatial splits, so a leaf outside its parent's box or a repeated primitive is no
        /// fault.
        spatialSplits: bool,
        /// The greatest number of levels to walk, up to 1,024. The default is 64, and a lower limit is faster.
        depthLimit: Option<u32>,
        /// Treats only the first `count` blocks as the tree. The whole report is written, whatever the count.
        count: Option<Count>,
    };
}

tagged! {
    /// How the leaves of a binary BVH are told from its inner nodes.
    Leaves by leaves {
        /// With `"counted"`, a node is a leaf if its number of primitives is not zero.
        "counted" => Counted(CountedLeaves),
        /// With `"marked"`, a node is a leaf if the `u32` at the offset `at` equals `marker`.
        "marked" => Marked(MarkedLeaves),
        /// With `"last"`, the leaves are the last `n` of `2n - 1` nodes.
        "last" => Last(LastLeaves),
    }
}

/// The option `format`.
#[derive(Clone, Copy)]
pub(crate) enum TreeFormat {
    Upsweep,
    Binary,
    Tinybvh,
    Qbvh6,
}

words!(TreeFormat {
    "upsweep" => TreeFormat::Upsweep,
    "binary" => TreeFormat::Binary,
    "tinybvh" => TreeFormat::Tinybvh,
    "qbvh6" => TreeFormat::Qbvh6,
});
