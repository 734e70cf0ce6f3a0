//! The kernels' parameters, and the recipes of those that are the same for every method.

use upsweep_kernels::internal::shaders::{File, scatter_nd as wgsl};
use upsweep_kernels::internal::{Counted, Range, Shape, Variant, shape};
use upsweep_kernels::params;

use crate::element::Format;

/// The longest index tuple. The rank of the data has no limit.
pub(crate) const MAX_DEPTH: usize = 16;
pub(crate) const THREADS: u32 = 256;
pub(crate) const RESOLVE: Shape = shape(THREADS, 4);
pub(crate) const BINS: u32 = 64;
/// The most that fits the default 16 KiB of workgroup memory.
pub(crate) const BINNING: Shape = shape(THREADS, 14);

params! {
    pub(crate) struct ResolveParams {
        count: Counted,
        depth: u32,
        bounds: [u32; MAX_DEPTH],
        /// This dispatch's chunk of the tuples.
        first_tuple: u32,
        tuples: u32,
        tuples_per_batch: u32,
        row_count: u32,
        indices: Range,
        index_words: u32,
        index_signed: u32,
        clamps: u32,
        status: Range,
        rows: Range,
        live: Range,
    }
}

params! {
    /// See `picks/elements.wgsl`.
    pub(crate) struct ElementParams {
        axis_stride: u32,
        axes: u32,
        sizes: [u32; MAX_DEPTH],
        strides: [u32; MAX_DEPTH],
    }
}

params! {
    pub(crate) struct TileParams {
        count: Counted,
        first_tuple: u32,
        first_position: u32,
        row_count: u32,
        width: u32,
        strip: u32,
        steps: u32,
        tiles_across: u32,
        span: u32,
        source_first: u32,
        source_len: u32,
        source: Range,
        target_first: u32,
        target_len: u32,
        target: Range,
        zero: u32,
        rows: Range,
        order: Range,
        folded: Range,
    }
}

params! {
    pub(crate) struct MeanParams {
        width: u32,
        /// The first element of the window, counted from the start of its row.
        first_column: u32,
        counts: Range,
        /// 1 if the original value is a term.
        own_terms: u32,
        /// The window's exact sums, unless its cells hold their own.
        sums: Range,
        target_len: u32,
        target: Range,
        zero: u32,
    }
}

params! {
    pub(crate) struct CopyTailParams {
        mask: u32,
        source: Range,
        target: Range,
    }
}

params! {
    pub(crate) struct BinParams {
        count: Counted,
        rows_per_bin_log2: u32,
        width: u32,
        rows: Range,
        source: Range,
        bins: Range,
        binned_rows: Range,
        binned_slices: Range,
        next_counts: Range,
    }
}

/// A kernel with the arithmetic of `format`.
pub(crate) fn typed(file: File, entry: &'static str, format: Format) -> Variant {
    Variant::new(file, entry).constant("UPS_THREADS", THREADS).arithmetic(format)
}

pub(crate) fn resolve(picks_elements: bool) -> Variant {
    let variant =
        Variant::new(wgsl::RESOLVE, "ups_resolve").params::<ResolveParams>().shape(RESOLVE);
    match picks_elements {
        true => variant.choose(wgsl::picks::ELEMENTS).params::<ElementParams>(),
        false => variant.choose(wgsl::picks::ROWS),
    }
}

/// The words of an exact sum for a mean of `format`; see `exact_sum.wgsl`. A mean of `f32` or `f64` has none,
/// and sums in its own type.
pub(crate) fn exact_sum_words(format: Format) -> Option<u32> {
    match (format.is_float(), format.bits) {
        (true, 32 | 64) => None,
        (true, _) | (false, 64) => Some(3),
        (false, _) => Some(2),
    }
}

/// Gives a kernel the terms and the exact sums of `format`, if it has those.
pub(crate) fn with_exact_sums(variant: Variant, format: Format) -> Variant {
    let Some(words) = exact_sum_words(format) else { return variant };
    let term = if format.is_float() { wgsl::term::HALF } else { wgsl::term::INTEGER };
    variant.choose(term).constant("UPS_SUM_WORDS", words)
}

pub(crate) fn mean(format: Format) -> Variant {
    let average = exact_sum_words(format).map_or(wgsl::average::IN_PLACE, |_| wgsl::average::EXACT);
    let variant = typed(wgsl::MEAN, "ups_mean", format).params::<MeanParams>();
    with_exact_sums(variant.choose(format.owned_target()).choose(average), format)
}

pub(crate) fn copy_tail() -> Variant {
    Variant::new(wgsl::COPY_TAIL, "ups_copy_tail").params::<CopyTailParams>()
}

pub(crate) fn bins() -> [Variant; 2] {
    ["ups_count_bins", "ups_fill_bins"].map(|entry| {
        Variant::new(wgsl::BIN, entry)
            .params::<BinParams>()
            .shape(BINNING)
            .constant("UPS_BINS", BINS)
    })
}
