//! Describes a pass, which is one run of a kernel that imports `tile.wgsl`. `method.rs` and `walk.rs` make passes,
//! and `layout/matrix.rs` turns them into dispatches.

use upsweep_kernels::internal::Variant;
use upsweep_kernels::internal::shaders::scatter_nd::{scatter_reduce, scatter_rows};
use upsweep_kernels::internal::shaders::{Choice, File};

use crate::Reduction;
use crate::element::{Format, Kind};
use crate::kernels::{TileParams, typed};

/// Rows of at least this many elements are wide: a subgroup's updates then go to different cells, and fill whole
/// cache lines.
pub(crate) const WIDE: u32 = 32;

/// The sizes of one chunk, from which a method chooses its kernels and tiles.
#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub(crate) format: Format,
    /// The number of elements in a row.
    pub(crate) width: u32,
    pub(crate) tuples: u32,
    pub(crate) locality: Locality,
    /// Whether the kernel reads the indices itself, because `resolve.wgsl` has not turned them into rows.
    pub(crate) reads_indices: bool,
}

/// What is known about the rows that neighbouring tuples pick.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Locality {
    /// The rows may be anywhere, and may all be the same.
    Unknown,
    /// `bin.wgsl` has ordered the tuples by the region of their rows.
    Binned,
    /// The shapes let only a few tuples pick the same row, as in a ScatterElements along a short axis.
    Spread,
    /// The data is so small that every cell has a slot of its own in the hash table of `combine.wgsl`.
    Crowded,
}

/// One kernel, run over `positions` positions from `first_position` on.
#[derive(Clone)]
pub(crate) struct Pass {
    pub(crate) variant: Variant,
    pub(crate) tile: Tile,
    pub(crate) first_position: u32,
    pub(crate) positions: u32,
    /// The length of a span, if this is the long walk. `positions` then counts blocks, and a workgroup looks at
    /// `tile.steps` of them.
    pub(crate) span: Option<u32>,
}

impl Pass {
    pub(crate) fn new((variant, tile): (Variant, Tile), positions: u32) -> Self {
        Self { variant, tile, first_position: 0, positions, span: None }
    }
}

/// The shape of a workgroup's share of the work. `tile.wgsl` has a picture.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    /// The most columns that neighbouring threads lie across.
    pub(crate) max_strip: u32,
    /// The number of strips in a tile, and so the number of columns that one thread takes.
    pub(crate) columns: u32,
    /// The number of positions that one thread takes.
    pub(crate) steps: u32,
}

/// Returns the unsigned format of the same size if the sign makes no difference to `reduction`, so that signed and
/// unsigned integers share a kernel.
pub(crate) fn without_needless_sign(format: Format, reduction: Reduction) -> Format {
    match (format.kind, reduction) {
        (Kind::Float, _) | (Kind::Signed, Reduction::Min | Reduction::Max) => format,
        _ => Format::unsigned(format.bits),
    }
}

/// Returns the alternative of `reduce.wgsl` for `reduction`.
pub(crate) fn reduction_choice(reduction: Reduction) -> Choice {
    match reduction {
        Reduction::None => scatter_reduce::NONE,
        Reduction::Add | Reduction::Mean => scatter_reduce::ADD,
        Reduction::Mul => scatter_reduce::MUL,
        Reduction::Min => scatter_reduce::MIN,
        Reduction::Max => scatter_reduce::MAX,
    }
}

/// Starts the variant of a kernel that imports `tile.wgsl`.
pub(crate) fn tiled(file: File, entry: &'static str, format: Format, tile: Tile) -> Variant {
    let variant = typed(file, entry, format).params::<TileParams>().choose(scatter_rows::RESOLVED);
    variant.constant("UPS_COLUMNS", tile.columns)
}
