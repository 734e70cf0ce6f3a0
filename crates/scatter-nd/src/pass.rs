//! What the kernels of `tile.wgsl` have in common.

use upsweep_kernels::internal::Variant;
use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::shaders::scatter_nd::reduce;

use crate::Reduction;
use crate::element::{Format, Kind};
use crate::kernels::{TileParams, typed};

/// From this width on, a subgroup's updates go to different cells and fill whole cache lines.
pub(crate) const WIDE: u32 = 32;

/// The slices that a method has to move.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    pub(crate) format: Format,
    pub(crate) width: u32,
    pub(crate) tuples: u32,
    pub(crate) is_binned: bool,
}

/// A kernel of `tile.wgsl` over some positions.
#[derive(Clone)]
pub(crate) struct Pass {
    pub(crate) variant: Variant,
    pub(crate) tile: Tile,
    pub(crate) first_position: u32,
    pub(crate) positions: u32,
    /// For the long walk, whose positions are blocks. A workgroup takes `tile.steps` of them.
    pub(crate) span: Option<u32>,
}

impl Pass {
    pub(crate) fn new((variant, tile): (Variant, Tile), positions: u32) -> Self {
        Self { variant, tile, first_position: 0, positions, span: None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub(crate) max_strip: u32,
    pub(crate) columns: u32,
    pub(crate) steps: u32,
}

/// Lets types that differ only in their sign share a kernel.
pub(crate) fn without_needless_sign(format: Format, reduction: Reduction) -> Format {
    match (format.kind, reduction) {
        (Kind::Float, _) | (Kind::Signed, Reduction::Min | Reduction::Max) => format,
        _ => Format::unsigned(format.bits),
    }
}

pub(crate) fn reduction_file(reduction: Reduction) -> File {
    match reduction {
        Reduction::None => reduce::NONE,
        Reduction::Add | Reduction::Mean => reduce::ADD,
        Reduction::Mul => reduce::MUL,
        Reduction::Min => reduce::MIN,
        Reduction::Max => reduce::MAX,
    }
}

pub(crate) fn tiled(file: File, entry: &'static str, format: Format, tile: Tile) -> Variant {
    typed(file, entry, format).params::<TileParams>().constant("UPS_COLUMNS", tile.columns)
}
