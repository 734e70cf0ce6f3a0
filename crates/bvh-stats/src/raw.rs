//! The report as the kernels write it. [`RawReport`] is the only definition of its layout: [`constants`] passes the
//! offsets to WGSL, and `report.rs` decodes the result.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use crate::format::TreeKind;
use crate::{FaultKind, Format};

/// The lowest digit of a sum of areas has the weight 2^-AREA_BIAS, which is below the last bit of a product of two
/// subnormals.
const AREA_BIAS: u32 = 336;
/// The digits in a sum of areas, enough for the area of the largest `f32` box times a `u32` weight.
const AREA_DIGITS: usize = 40;
/// Each digit of a sum has 2^DIGIT_BITS times the weight of the one before.
const DIGIT_BITS: i32 = 16;
const FAULT_KINDS: usize = FaultKind::ALL.len();

/// The number of digits in all the sums together.
pub(crate) const DIGITS: u32 = (size_of::<Sums>() / size_of::<u64>()) as u32;

/// A sum of `N` digits, lowest first, that have not been carried into each other. See `tally.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Sum<const N: usize>([u64; N]);

impl Sum<2> {
    pub(crate) fn count(&self) -> u64 {
        self.0[0].wrapping_add(self.0[1] << DIGIT_BITS)
    }
}

impl Sum<AREA_DIGITS> {
    pub(crate) fn area(&self) -> f64 {
        let weight = |index| 2f64.powi(index * DIGIT_BITS - AREA_BIAS as i32);
        (0..).zip(self.0).map(|(index, digit)| digit as f64 * weight(index)).sum()
    }
}

/// Everything that the kernels add up.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sums {
    pub(crate) children: Sum<2>,
    pub(crate) items: Sum<2>,
    pub(crate) triangles: Sum<2>,
    pub(crate) leaf_blocks: Sum<2>,
    pub(crate) used_words: Sum<2>,
    pub(crate) faults: [Sum<2>; FAULT_KINDS],
    /// The areas of the inner nodes, except the root.
    pub(crate) node_area: Sum<AREA_DIGITS>,
    pub(crate) leaf_area: Sum<AREA_DIGITS>,
    pub(crate) weighted_area: Sum<AREA_DIGITS>,
}

/// The number of nodes on one level of the tree.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Level {
    pub(crate) inner_nodes: u32,
    pub(crate) leaves: u32,
}

/// The bytes of a report on the GPU.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RawReport {
    pub(crate) sums: Sums,
    /// The [`signature`] of the tree's kind.
    pub(crate) signature: u32,
    pub(crate) blocks: u32,
    pub(crate) block_size: u32,
    pub(crate) spatial_splits: u32,
    /// 1 if a header led to the root. `scene_box` is then the header's box.
    pub(crate) has_header: u32,
    pub(crate) scene_box: [[f32; 3]; 2],
    /// A copy of a QBVH6 root, or of the two corners of a binary root.
    pub(crate) root: [u8; 64],
    /// The lowest offending block or primitive of each kind of fault, with its bits inverted. The extra word pads
    /// the report to a multiple of 8 bytes.
    pub(crate) offenders: [u32; FAULT_KINDS + 1],
    /// The levels by depth, where the root is at depth 1. Level 0 and the level below the limit are always empty.
    pub(crate) levels: [Level; Format::MAX_DEPTH_LIMIT as usize + 2],
}

/// Returns the word that distinguishes a report from other bytes, and also says which kind of tree it is about.
pub(crate) fn signature(tree_kind: TreeKind) -> u32 {
    u32::from_le_bytes(*b"BVH0") + (tree_kind.width() << 24)
}

/// Returns the WGSL constants that describe the report: the word offset of each field, the first digit of each sum,
/// and the index of each kind of fault.
pub(crate) fn constants(tree_kind: TreeKind) -> impl Iterator<Item = (&'static str, u32)> {
    let words = [
        ("UPS_REPORT_WORDS", size_of::<RawReport>()),
        ("UPS_REPORT_DIGITS", offset_of!(RawReport, sums)),
        ("UPS_REPORT_SIGNATURE", offset_of!(RawReport, signature)),
        ("UPS_REPORT_BLOCKS", offset_of!(RawReport, blocks)),
        ("UPS_REPORT_BLOCK_SIZE", offset_of!(RawReport, block_size)),
        ("UPS_REPORT_SPATIAL_SPLITS", offset_of!(RawReport, spatial_splits)),
        ("UPS_REPORT_HAS_HEADER", offset_of!(RawReport, has_header)),
        ("UPS_REPORT_SCENE_BOX", offset_of!(RawReport, scene_box)),
        ("UPS_REPORT_ROOT", offset_of!(RawReport, root)),
        ("UPS_REPORT_OFFENDERS", offset_of!(RawReport, offenders)),
        ("UPS_REPORT_LEVELS", offset_of!(RawReport, levels)),
    ];
    let digits = [
        ("UPS_SUM_CHILDREN", offset_of!(Sums, children)),
        ("UPS_SUM_ITEMS", offset_of!(Sums, items)),
        ("UPS_SUM_TRIANGLES", offset_of!(Sums, triangles)),
        ("UPS_SUM_LEAF_BLOCKS", offset_of!(Sums, leaf_blocks)),
        ("UPS_SUM_USED_WORDS", offset_of!(Sums, used_words)),
        ("UPS_SUM_FAULTS", offset_of!(Sums, faults)),
        ("UPS_SUM_NODE_AREA", offset_of!(Sums, node_area)),
        ("UPS_SUM_LEAF_AREA", offset_of!(Sums, leaf_area)),
        ("UPS_SUM_WEIGHTED_AREA", offset_of!(Sums, weighted_area)),
    ];
    let in_units_of = |unit: usize| move |(name, bytes): (_, usize)| (name, (bytes / unit) as u32);
    [("UPS_SIGNATURE", signature(tree_kind)), ("UPS_DIGITS", DIGITS), ("UPS_AREA_BIAS", AREA_BIAS)]
        .into_iter()
        .chain(words.map(in_units_of(4)))
        .chain(digits.map(in_units_of(8)))
        .chain(FaultKind::ALL.map(|(_, name)| name).into_iter().zip(0..))
}
