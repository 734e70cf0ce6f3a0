//! Which kernel does what, and the recipe for each.

use upsweep_kernels::internal::shaders::{File, common, scatter_nd as wgsl};
use upsweep_kernels::internal::{Params, Profile, Variant};
use upsweep_kernels::params;

use crate::element::{Format, Kind};
use crate::shapes::MAX_DEPTH;
use crate::{Reduction, wgpu};

pub(crate) const THREADS: u32 = 256;
pub(crate) const RESOLVE_ITEMS: u32 = 4;

/// Loop rounds in a span of the walk. Two spans stay below the 65,535 that lavapipe allows.
const WALK_ROUNDS: u32 = 30_000;

/// From this width on, a subgroup's updates go to different cells and fill whole cache lines.
const WIDE: u32 = 32;

params! {
    pub(crate) struct ResolveParams {
        count_at: u32,
        count_limit: u32,
        depth: u32,
        bounds: [u32; MAX_DEPTH],
        first_tuple: u32,
        tuples: u32,
        tuples_per_batch: u32,
        row_count: u32,
        indices_at: u32,
        index_words: u32,
        index_signed: u32,
        clamps: u32,
        status_at: u32,
    }
}

params! {
    pub(crate) struct TileParams {
        count_at: u32,
        count_limit: u32,
        first_tuple: u32,
        first_position: u32,
        row_count: u32,
        width: u32,
        strip: u32,
        tiles_across: u32,
        source_first: u32,
        source_len: u32,
        source_at: u32,
        target_first: u32,
        target_len: u32,
        target_at: u32,
        zero: u32,
    }
}

params! {
    pub(crate) struct MeanParams {
        width: u32,
        first_column: u32,
        counts_at: u32,
        target_len: u32,
        target_at: u32,
        zero: u32,
    }
}

params! {
    pub(crate) struct FillParams {
        words: u32,
        pair: [u32; 2],
        target_at: u32,
    }
}

params! {
    pub(crate) struct CopyTailParams {
        mask: u32,
        source_at: u32,
        target_at: u32,
    }
}

/// A way to move slices between the two tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Gather,
    /// Adds 1 to its row's word for each tuple.
    Count,
    /// Applies updates in any order, by atomics.
    Unordered(Reduction),
    /// Stores the last slice of each sorted run.
    LastWins,
    /// Applies the slices of each sorted run one after another.
    Walk(Reduction),
}

/// A kernel of `tile.wgsl`, and the shape of its tiles.
pub(crate) struct TileKernel {
    pub(crate) variant: Variant,
    pub(crate) tile: Tile,
    /// For a walk, the positions in a span.
    pub(crate) span: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub(crate) max_strip: u32,
    pub(crate) columns: u32,
    pub(crate) items: u32,
}

impl Method {
    pub(crate) fn of_scatter(format: Format, reduction: Reduction, ordered: bool) -> Self {
        use Reduction::{Add, Max, Mean, Min, Mul};
        let reduction = match (format.kind, reduction) {
            (Kind::Bool, Add) => Max,
            (Kind::Bool, Mul) => Min,
            (_, Mean) => Add,
            (_, other) => other,
        };
        let rounds = format.kind == Kind::Float && matches!(reduction, Add | Mul);
        // No atomic spans two words, so a 64-bit cell needs a single owner.
        let needs_owner = format.bits == 64;
        match reduction {
            Reduction::None if ordered || needs_owner => Self::LastWins,
            _ if (ordered && rounds) || needs_owner => Self::Walk(reduction),
            _ => Self::Unordered(reduction),
        }
    }

    pub(crate) fn needs_sorting(self) -> bool {
        matches!(self, Self::LastWins | Self::Walk(_))
    }

    pub(crate) fn kernel(self, profile: &Profile, format: Format, width: u32) -> TileKernel {
        let store = [wgsl::TARGET, wgsl::APPLY_STORE];
        match self {
            Self::Gather => spread(format, &store, Some("UPS_GATHERS")),
            Self::LastWins => spread(format, &store, Some("UPS_LAST_WINS")),
            Self::Count => {
                let kernel = unordered(profile, format, Reduction::Add, width);
                TileKernel { variant: kernel.variant.specialize("UPS_COUNTS", true), ..kernel }
            }
            Self::Unordered(reduction) => unordered(profile, format, reduction, width),
            Self::Walk(reduction) => walk(format, reduction, width),
        }
    }
}

fn unordered(profile: &Profile, format: Format, reduction: Reduction, width: u32) -> TileKernel {
    let has_float_atomics = profile.features.contains(wgpu::Features::SHADER_FLOAT32_ATOMIC);
    let format = without_needless_sign(format, reduction);
    let adds_words = format == Format::WORD && reduction == Reduction::Add;
    let native: Option<&[File]> = match reduction {
        _ if format.bits != 32 => None,
        Reduction::None => Some(&[wgsl::TARGET, wgsl::APPLY_STORE]),
        _ if adds_words => Some(&[wgsl::TARGET, wgsl::APPLY_INTEGER_ADD]),
        Reduction::Add if has_float_atomics => Some(&[wgsl::APPLY_FLOAT_ADD]),
        _ => None,
    };
    if let Some(apply) = native.filter(|_| width >= WIDE) {
        return spread(format, apply, None);
    }
    // Many tuples a tile, and so many duplicates. A miss costs far more where it contends by
    // compare-exchange.
    let tile = Tile { max_strip: WIDE, columns: 1, items: 32 };
    let variant = tiled("ups_combine", format, tile)
        .files(native.unwrap_or(&[wgsl::TARGET, wgsl::APPLY_EXCHANGE]))
        .files(&[reduction_file(reduction), wgsl::COMBINE])
        .constant("UPS_PROBES", if native.is_some() { 1 } else { 4 })
        .specialize("UPS_ADDS_WORDS", adds_words);
    TileKernel { variant, tile, span: None }
}

fn spread(format: Format, apply: &[File], mode: Option<&'static str>) -> TileKernel {
    let tile = Tile { max_strip: THREADS, columns: 1, items: 8 };
    let variant = tiled("ups_spread", format, tile).files(apply).files(&[wgsl::SPREAD]);
    let variant = mode.into_iter().fold(variant, |variant, mode| variant.specialize(mode, true));
    TileKernel { variant, tile, span: None }
}

fn walk(format: Format, reduction: Reduction, width: u32) -> TileKernel {
    let format = without_needless_sign(format, reduction);
    let (columns, batch) = match (format.bits, reduction) {
        (32, Reduction::Add) if width >= WIDE => (4, 2),
        (32, Reduction::Add) => (1, 8),
        _ => (1, 4),
    };
    let tile = Tile { max_strip: 64, columns, items: 1 };
    let span = WALK_ROUNDS * batch;
    let variant = tiled("ups_walk", format, tile)
        .files(&[wgsl::TARGET, reduction_file(reduction), wgsl::WALK])
        .constant("UPS_BATCH", batch)
        .constant("UPS_SPAN", span);
    TileKernel { variant, tile, span: Some(span) }
}

/// Lets types that differ only in their sign share a kernel.
fn without_needless_sign(format: Format, reduction: Reduction) -> Format {
    match (format.kind, reduction) {
        (Kind::Float, _) | (Kind::Signed, Reduction::Min | Reduction::Max) => format,
        _ => Format::unsigned(format.bits),
    }
}

fn reduction_file(reduction: Reduction) -> File {
    match reduction {
        Reduction::None => wgsl::REDUCE_NONE,
        Reduction::Add | Reduction::Mean => wgsl::REDUCE_ADD,
        Reduction::Mul => wgsl::REDUCE_MUL,
        Reduction::Min => wgsl::REDUCE_MIN,
        Reduction::Max => wgsl::REDUCE_MAX,
    }
}

fn tiled(entry: &'static str, format: Format, tile: Tile) -> Variant {
    typed::<TileParams>(entry, format)
        .files(&[common::COUNT, wgsl::TILE])
        .constant("UPS_COLUMNS", tile.columns)
        .constant("UPS_ITEMS", tile.items)
}

fn typed<P: Params>(entry: &'static str, format: Format) -> Variant {
    let variant = Variant::new::<P>(entry)
        .files(&[wgsl::ELEMENT, wgsl::U64])
        .constant("UPS_THREADS", THREADS)
        .constant("UPS_BITS", format.bits);
    let float = |fraction| variant.clone().files(&[wgsl::FLOAT]).constant("UPS_FRACTION", fraction);
    match (format.kind, format.bits) {
        (Kind::Float, 16) => float(10),
        (Kind::Float, 32) => float(23),
        (Kind::Float, _) => float(52),
        (kind, _) => {
            variant.files(&[wgsl::INTEGER]).constant("UPS_SIGNED", (kind == Kind::Signed).into())
        }
    }
}

pub(crate) fn resolve() -> Variant {
    Variant::new::<ResolveParams>("ups_resolve")
        .files(&[common::COUNT, wgsl::RESOLVE])
        .constant("UPS_THREADS", THREADS)
        .constant("UPS_ITEMS", RESOLVE_ITEMS)
        .constant("UPS_BOUND_QUADS", MAX_DEPTH as u32 / 4)
}

pub(crate) fn mean(format: Format) -> Variant {
    typed::<MeanParams>("ups_mean", format).files(&[wgsl::TARGET, wgsl::MEAN])
}

pub(crate) fn fill() -> Variant {
    Variant::new::<FillParams>("ups_fill").files(&[wgsl::FILL]).constant("UPS_THREADS", THREADS)
}

pub(crate) fn copy_tail() -> Variant {
    Variant::new::<CopyTailParams>("ups_copy_tail").files(&[wgsl::COPY_TAIL])
}

/// Every kernel of this crate that a plan may use on `profile`.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    use Reduction::{Add, Max, Min, Mul};
    let mut methods = vec![(Method::Count, Format::WORD)];
    let mut all = vec![resolve(), fill(), copy_tail()];
    for &format in Format::ALL {
        let bits = Format::unsigned(format.bits.min(32));
        methods.push((Method::Gather, bits));
        for ordered in [false, true] {
            let method = |reduction| Method::of_scatter(format, reduction, ordered);
            methods.push((method(Reduction::None), bits));
            methods.extend([Add, Mul, Min, Max].map(|reduction| (method(reduction), format)));
        }
        all.push(mean(format));
    }
    for (method, format) in methods {
        all.extend([1, WIDE].map(|width| method.kernel(profile, format, width).variant));
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|variant| seen.insert(variant.describe()));
    all
}
