//! The kernels' parameters, and the recipes of those that are the same for every method.

use upsweep_kernels::internal::shaders::{File, common, scatter_nd as wgsl};
use upsweep_kernels::internal::{Params, Variant};
use upsweep_kernels::params;

use crate::element::{Format, Kind};
use crate::shapes::MAX_DEPTH;

pub(crate) const THREADS: u32 = 256;
pub(crate) const RESOLVE_ITEMS: u32 = 4;
pub(crate) const BINS: u32 = 64;
/// The most that fits the default 16 KiB of workgroup memory.
pub(crate) const BIN_ITEMS: u32 = 14;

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
        steps: u32,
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

params! {
    pub(crate) struct BinParams {
        count_at: u32,
        count_limit: u32,
        rows_per_bin_log2: u32,
        width: u32,
        source_at: u32,
    }
}

/// A kernel with the arithmetic of `format`.
pub(crate) fn typed<P: Params>(entry: &'static str, format: Format) -> Variant {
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

/// The target of a kernel in which no two threads write one cell.
pub(crate) fn owned_target(format: Format) -> File {
    if format.bits >= 32 { wgsl::TARGET_PLAIN } else { wgsl::TARGET_ATOMIC }
}

pub(crate) fn resolve() -> Variant {
    Variant::new::<ResolveParams>("ups_resolve")
        .files(&[common::COUNT, wgsl::RESOLVE])
        .constant("UPS_THREADS", THREADS)
        .constant("UPS_ITEMS", RESOLVE_ITEMS)
        .constant("UPS_BOUND_QUADS", MAX_DEPTH as u32 / 4)
}

pub(crate) fn mean(format: Format) -> Variant {
    typed::<MeanParams>("ups_mean", format).files(&[owned_target(format), wgsl::MEAN])
}

pub(crate) fn fill() -> Variant {
    Variant::new::<FillParams>("ups_fill").files(&[wgsl::FILL]).constant("UPS_THREADS", THREADS)
}

pub(crate) fn copy_tail() -> Variant {
    Variant::new::<CopyTailParams>("ups_copy_tail").files(&[wgsl::COPY_TAIL])
}

pub(crate) fn bins() -> [Variant; 2] {
    ["ups_count_bins", "ups_fill_bins"].map(|entry| {
        Variant::new::<BinParams>(entry)
            .files(&[common::COUNT, wgsl::BIN])
            .constant("UPS_THREADS", THREADS)
            .constant("UPS_ITEMS", BIN_ITEMS)
            .constant("UPS_BINS", BINS)
    })
}
