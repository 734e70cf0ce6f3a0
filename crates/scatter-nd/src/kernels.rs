//! The parameters of all the kernels in `shaders/scatter_nd`, and the variants of those kernels that do not depend
//! on the method. `method.rs` and `walk.rs` make the variants that do.

use upsweep_kernels::internal::shaders::{File, scatter_nd as wgsl};
use upsweep_kernels::internal::{Counted, Range, Shape, Variant, shape};
use upsweep_kernels::{Bf16, params};

use crate::element::Format;

/// The most indices that a tuple can have. The rank of the data has no limit.
pub(crate) const MAX_DEPTH: usize = 16;
/// The most axes that `ElementParams` may list for a kernel that reads the indices itself.
pub(crate) const MAX_UNRESOLVED_AXES: u32 = 3;
/// The size of a workgroup.
pub(crate) const THREADS: u32 = 256;
/// The tile of `resolve.wgsl`.
pub(crate) const RESOLVE: Shape = shape(THREADS, 4);
/// The number of slots in the hash table of `combine.wgsl`, which fills the default 16 KiB of workgroup memory.
pub(crate) const COMBINING_SLOTS: u32 = 2048;
/// The number of bins in `bin.wgsl`.
pub(crate) const BINS: u32 = 64;
/// The tile of `bin.wgsl`, which is the largest that fits the default 16 KiB of workgroup memory.
pub(crate) const BINNING: Shape = shape(THREADS, 14);

params! {
    /// The parameters of `resolve.wgsl`.
    pub(crate) struct ResolveParams {
        /// The number of live tuples in the whole operation.
        count: Counted,
        /// The number of indices in a tuple.
        depth: u32,
        /// The size of the axis that each of those indices addresses.
        bounds: [u32; MAX_DEPTH],
        /// The first tuple of this dispatch's chunk.
        first_tuple: u32,
        /// The tuples in each batch of a gather. Without batch axes, all the tuples are one batch.
        tuples_per_batch: u32,
        /// The number of rows in the data.
        row_count: u32,
        /// The caller's status, if there is one.
        status: Range,
        /// Receives the row of each tuple of the chunk.
        rows: Range,
        /// Receives the number of live tuples in the chunk, if the count is on the GPU.
        live: Range,
    }
}

params! {
    /// The parameters of `indices.wgsl`.
    pub(crate) struct IndexParams {
        /// The number of tuples in the chunk, live or not.
        tuples: u32,
        /// The chunk's indices.
        indices: Range,
        /// The size of an index in words: 1 or 2.
        index_words: u32,
        /// 1 if the index type is signed.
        index_signed: u32,
        /// 1 if a bad tuple is clamped, and 0 if it is skipped.
        clamps: u32,
    }
}

params! {
    /// The parameters with which ScatterElements and GatherElements find the element that an index picks.
    pub(crate) struct ElementParams {
        /// The data's size along the indexed axis.
        axis_size: u32,
        /// The data's stride along the indexed axis.
        axis_stride: u32,
        /// How many axes `sizes` and `strides` list. Axes along which the indices have a size of 1 are left out,
        /// and neighbouring axes are listed as one where their strides allow it.
        axes: u32,
        /// The indices' size along each listed axis, from the last axis to the first.
        sizes: [u32; MAX_DEPTH],
        /// The data's stride along each listed axis, or 0 for the indexed axis.
        strides: [u32; MAX_DEPTH],
    }
}

params! {
    /// The parameters of every kernel that imports `tile.wgsl`, which explains the words used here.
    pub(crate) struct TileParams {
        /// The number of live tuples in the chunk or, if the kernel reads the indices, in the whole operation.
        count: Counted,
        /// The number of the chunk's first tuple in the whole operation.
        first_tuple: u32,
        /// The position at which the dispatch starts. Only later dispatches of the long walk do not start at 0.
        first_position: u32,
        /// The number of rows in the data.
        row_count: u32,
        /// The number of elements in a row.
        width: u32,
        /// The number of columns that neighbouring threads lie across.
        strip: u32,
        /// The positions that a thread takes or, in the long walk, the blocks that a workgroup looks at.
        steps: u32,
        /// The number of tiles that cover the width.
        tiles_across: u32,
        /// The positions in a span of the long walk.
        span: u32,
        /// The source's window: its first element in the whole tensor, its length in elements, and its bytes.
        source_first: u32,
        source_len: u32,
        source: Range,
        /// The target's window: its first element in the whole tensor, its length in elements, and its bytes.
        target_first: u32,
        target_len: u32,
        target: Range,
        /// Always 0. The float arithmetic uses it to keep the shader compiler from reordering operations.
        zero: u32,
        /// The row at each position.
        rows: Range,
        /// The tuple at each position, if the rows have been sorted.
        order: Range,
        /// Scratch for the folded pieces of long runs. See `runs.wgsl`.
        folded: Range,
    }
}

params! {
    /// The parameters of `mean.wgsl`, which divides one window of the data.
    pub(crate) struct MeanParams {
        /// The number of elements in a row.
        width: u32,
        /// The column of the window's first element. A window may start in the middle of a row.
        first_column: u32,
        /// The number of tuples that picked each row, from the window's first row on.
        counts: Range,
        /// 1 if a cell's original value is a term of its mean, and otherwise 0.
        own_terms: u32,
        /// The exact sums of the window's cells. `f32` and `f64` have none, because the cells hold their sums.
        sums: Range,
        /// The number of elements in the window.
        target_len: u32,
        target: Range,
        /// Always 0. The float arithmetic uses it to keep the shader compiler from reordering operations.
        zero: u32,
    }
}

params! {
    /// The parameters of `copy_tail.wgsl`. The source and the target are one word each.
    pub(crate) struct CopyTailParams {
        /// The bits to copy.
        mask: u32,
        source: Range,
        target: Range,
    }
}

params! {
    /// The parameters of both kernels in `bin.wgsl`, which describes the bindings.
    pub(crate) struct BinParams {
        /// The number of live tuples in the chunk.
        count: Counted,
        /// Shifting a row right by this many bits gives its bin.
        rows_per_bin_log2: u32,
        /// The number of words in a slice.
        width: u32,
        rows: Range,
        source: Range,
        bins: Range,
        binned_rows: Range,
        binned_slices: Range,
        next_counts: Range,
    }
}

/// Starts a variant that has the arithmetic of `format`.
pub(crate) fn typed(file: File, entry: &'static str, format: Format) -> Variant {
    Variant::new(file, entry).constant("UPS_THREADS", THREADS).arithmetic(format)
}

/// Returns the kernel that turns tuples into rows or, with `picks_elements`, single indices into elements.
pub(crate) fn resolve(picks_elements: bool) -> Variant {
    let variant = Variant::new(wgsl::RESOLVE, "ups_resolve")
        .params::<ResolveParams>()
        .params::<IndexParams>()
        .shape(RESOLVE);
    match picks_elements {
        true => variant.choose(wgsl::scatter_picks::ELEMENTS).params::<ElementParams>(),
        false => variant.choose(wgsl::scatter_picks::ROWS),
    }
}

/// Makes a kernel of `direct.wgsl` or `combine.wgsl` read the indices itself, in place of resolved rows.
pub(crate) fn reading_indices(variant: Variant) -> Variant {
    variant
        .choose(wgsl::scatter_rows::FROM_INDICES)
        .params::<IndexParams>()
        .params::<ElementParams>()
}

/// Returns the number of words in an exact sum for a mean of `format` (see `exact_sum.wgsl`). Returns `None` for
/// `f32` and `f64`, which are summed in their own type.
pub(crate) fn exact_sum_words(format: Format) -> Option<u32> {
    match (format.is_float(), format.bits) {
        (true, 32 | 64) => None,
        _ if format == Format::of::<Bf16>() => Some(10),
        (true, _) | (false, 64) => Some(3),
        (false, _) => Some(2),
    }
}

/// Sets up `exact_sum.wgsl` in `variant`, if a mean of `format` uses exact sums.
pub(crate) fn with_exact_sums(variant: Variant, format: Format) -> Variant {
    let Some(words) = exact_sum_words(format) else { return variant };
    let term = match format.is_float() {
        true if format == Format::of::<Bf16>() => wgsl::scatter_exact_term::BFLOAT,
        true => wgsl::scatter_exact_term::HALF,
        false => wgsl::scatter_exact_term::INTEGER,
    };
    variant.choose(term).constant("UPS_SUM_WORDS", words)
}

/// Returns the kernel that divides the sums of a mean.
pub(crate) fn mean(format: Format) -> Variant {
    let average = exact_sum_words(format)
        .map_or(wgsl::scatter_mean_sum::IN_PLACE, |_| wgsl::scatter_mean_sum::EXACT);
    let variant = typed(wgsl::MEAN, "ups_mean", format).params::<MeanParams>();
    with_exact_sums(variant.choose(format.owned_target()).choose(average), format)
}

pub(crate) fn copy_tail() -> Variant {
    Variant::new(wgsl::COPY_TAIL, "ups_copy_tail").params::<CopyTailParams>()
}

/// Returns the two kernels of `bin.wgsl`, in the order in which they run.
pub(crate) fn bins() -> [Variant; 2] {
    ["ups_count_bins", "ups_fill_bins"].map(|entry| {
        Variant::new(wgsl::BIN, entry)
            .params::<BinParams>()
            .shape(BINNING)
            .constant("UPS_BINS", BINS)
    })
}
