//! The parameters and the variants of the histogram's kernels. Both the plans and the list for validation build
//! their variants here. `count.wgsl` and `strips.wgsl` in `shaders/histogram` explain the algorithms.

use upsweep_kernels::internal::shaders::histogram::{
    self as wgsl, histogram_amount, histogram_bin, histogram_cells, histogram_value,
};
use upsweep_kernels::internal::{Counted, Format, Profile, Range, Shape, Variant, covering};
use upsweep_kernels::{F16, params};

use crate::found_edges;
use crate::tuning::HistogramTuning;

/// The threads in a workgroup that caches its cells, that rounds sums, or that finds edges.
pub(crate) const THREADS: u32 = 256;
/// The base-2 logarithm of the number of cells that such a workgroup caches.
const CACHE_BITS: u32 = 9;

params! {
    /// The parameters with which `values.wgsl` finds a value's bin.
    pub(crate) struct BinParams {
        /// The number of bins in one histogram.
        bins: u32,
        /// The table of edges. Integers that are binned by value have none.
        edges: Range,
        /// The length of the table, which omits the edges that no value can reach.
        edge_count: u32,
        /// The inverse of the width of an even bin, as the bits of an `f32`.
        bins_per_unit: u32,
        /// A guess that is nearer than this to the middle of an even bin needs no check. The distance is in bins, as
        /// the bits of an `f32`.
        sure_distance: u32,
    }
}

params! {
    /// The parameters of a pass over the input, by either `count.wgsl` or `strips.wgsl`.
    pub(crate) struct CountParams {
        count: Counted,
        input: Range,
        row_length: u32,
        /// The totals that this pass adds to.
        counts: Range,
        weights: Range,
        /// For float weights, the largest magnitude in each cell; see `weights.wgsl`.
        peaks: Range,
        /// For float weights, how many bits of a fixed-point sum lie below the last bit of the cell's peak.
        spare_bits: u32,
    }
}

params! {
    /// How `count.wgsl` divides the input and holds its cells.
    pub(crate) struct SpanParams {
        /// The number of workgroups among which the input is divided.
        workgroups: u32,
        /// The most words that one workgroup may take.
        longest_share: u32,
        /// The number of privatized cells that a workgroup holds.
        local_cells: u32,
        /// The copies that a workgroup holds of each privatized cell, which is a power of two.
        copies: u32,
    }
}

params! {
    /// How `strips.wgsl` divides the cells and the input.
    pub(crate) struct StripParams {
        /// The number of channels in a pixel.
        channels: u32,
        /// The most channels in a strip.
        strip_channels: u32,
        /// The most bins in a strip.
        strip_bins: u32,
        /// The number of workgroups among which each strip of a row divides its pixels.
        shares: u32,
    }
}

params! {
    /// The parameters of `round_sums.wgsl`. The fields that `CountParams` also has mean the same here, except that
    /// `counts` is always the caller's.
    pub(crate) struct RoundParams {
        /// The number of cells in the result.
        cells: u32,
        /// The 64-bit fixed-point sum of each cell.
        sums: Range,
        peaks: Range,
        spare_bits: u32,
        counts: Range,
        /// Never bound. The imported `weights.wgsl` names it in a function that this kernel does not call.
        weights: Range,
        /// Always 0. The float arithmetic uses it to keep a compiler from reassociating.
        zero: u32,
    }
}

/// How the kernel finds a value's bin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Binning {
    /// An integer is its own bin.
    ByValue,
    /// Arithmetic guesses the bin, and the table of edges confirms a guess that is near an edge.
    Even,
    /// A binary search of the table of edges finds the bin.
    Edges,
}

/// How the kernel finds a value's bin, and what it does with the table of edges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lookup {
    pub(crate) binning: Binning,
    /// Whether a value that equals the table's last edge is counted.
    pub(crate) is_closed: bool,
    /// Whether the table is written on the GPU, together with what the guess of a bin needs.
    pub(crate) has_found_edges: bool,
}

impl Lookup {
    /// The lookup of integers that are their own bins.
    pub(crate) const BY_VALUE: Self =
        Self { binning: Binning::ByValue, is_closed: false, has_found_edges: false };

    /// The lookup of bins that come from the data.
    pub(crate) const FOUND: Self =
        Self { binning: Binning::Even, is_closed: true, has_found_edges: true };
}

/// What an element adds to its cell; see `weights.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Amount {
    /// The number 1, for a histogram without weights.
    One,
    /// An integer weight.
    Integer,
    /// A float weight's magnitude, of which the cell keeps the largest. This is the first pass over float weights.
    Peak,
    /// A float weight as a 64-bit integer, scaled by the cell's peak. This is the second pass.
    FixedPoint,
}

impl Amount {
    /// Returns the number of words in a cell.
    pub(crate) fn words(self) -> u32 {
        if self == Self::FixedPoint { 2 } else { 1 }
    }
}

/// Which cells a workgroup holds in workgroup memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cells {
    /// Every cell of the rows that its span of the input touches.
    Privatized,
    /// The cells of some channels of one row; see `strips.wgsl`.
    Strip,
    /// A strip that has only some bins of one channel.
    BinRange,
    /// A cache of the few cells that come first in its span.
    Cached,
}

/// The options from which a variant of `count.wgsl` or `strips.wgsl` is built.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    pub(crate) format: Format,
    pub(crate) lookup: Lookup,
    pub(crate) amount: Amount,
    pub(crate) channels: u32,
    /// Whether the live input can span more than one row.
    pub(crate) has_rows: bool,
    pub(crate) cells: Cells,
    /// Whether a thread first adds up those of its elements that share a cell with its first one.
    pub(crate) joins_equal: bool,
}

impl Kernel {
    /// Returns the number of values in one of a thread's items. In a strip, an item is a single value.
    pub(crate) fn per_item(self) -> u32 {
        match self.cells {
            Cells::Strip | Cells::BinRange => 1,
            Cells::Privatized | Cells::Cached => values_per_item(self.format),
        }
    }

    /// Returns the kernel's tile. The tuned number of items suits the lightest kernel, which spends only a few
    /// instructions on an element. The others get that many elements instead of that many words, so that packed
    /// values do not multiply the length of the unrolled code. 64-bit values get half as many, in the same registers.
    pub(crate) fn tile(self, profile: &Profile) -> Shape {
        let Shape { threads, items } = profile.tuning::<HistogramTuning>().bin_tile;
        let is_cached = self.cells == Cells::Cached;
        let is_light =
            self.lookup.binning == Binning::ByValue && self.amount == Amount::One && !is_cached;
        let items = items.div_ceil(self.format.words());
        Shape {
            threads: if is_cached { THREADS } else { threads },
            items: if is_light { items } else { items.div_ceil(self.per_item()) },
        }
    }

    pub(crate) fn variant(self, profile: &Profile) -> Variant {
        let (Lookup { binning, is_closed, has_found_edges }, tile) =
            (self.lookup, self.tile(profile));
        let variant = reading(self.entry_point(profile), self.format)
            .shape(tile)
            // Both kernels are safe without runtime checks, whatever the operands hold. They use no subgroups.
            // Every loop is bounded by the clamped count, by a parameter or by a constant. The divisors are
            // `row_length`, `workgroups`, the number of channels and the fields of `StripParams`, which the plan
            // makes non-zero, and numbers of strips, pixels or bins that follow from those. Loads of values and
            // weights are clamped to the count. A guessed bin is clamped to the table of edges before an edge is
            // read, and the search stays inside the table even if the edges are out of order. An element is added
            // only if it lies in the workgroup's share of the count and its bin exists, which keeps its cell inside the
            // totals. It goes to the workgroup's own cells only if its bin is one of those.
            .unchecked(profile)
            .constant("UPS_THREAD_VALUES", tile.items * self.per_item())
            .specialize("UPS_JOINS_EQUAL", self.joins_equal)
            .choose(match self.amount {
                Amount::One => histogram_amount::ONE,
                Amount::Integer => histogram_amount::INTEGER,
                Amount::Peak => histogram_amount::PEAK,
                Amount::FixedPoint => histogram_amount::FIXED_POINT,
            });
        match binning {
            Binning::ByValue => variant.choose(histogram_bin::BY_VALUE),
            Binning::Even | Binning::Edges => variant
                .choose(histogram_bin::BY_EDGES)
                .specialize("UPS_IS_CLOSED", is_closed)
                .specialize("UPS_HAS_FOUND_EDGES", has_found_edges)
                .specialize("UPS_HAS_EVEN_EDGES", binning == Binning::Even),
        }
    }

    /// Starts the variant with all that depends on how the workgroup holds its cells.
    fn entry_point(self, profile: &Profile) -> Variant {
        let start = |file, entry, words| {
            let variant = Variant::new(file, entry).params::<BinParams>().params::<CountParams>();
            variant.constant("UPS_LOCAL_CELL_WORDS", words)
        };
        let of_spans = |words| {
            // A second copy of the code pays where instructions, and not memory, limit the speed.
            let has_full_tiles = self.per_item() > 1
                || (self.lookup.binning, self.amount) == (Binning::Even, Amount::One);
            start(wgsl::COUNT, "ups_count_values", words)
                .params::<SpanParams>()
                .specialize("UPS_CHANNELS", self.channels)
                .specialize("UPS_HAS_ROWS", self.has_rows)
                .specialize("UPS_HAS_FULL_TILES", has_full_tiles)
        };
        let HistogramTuning { bin_words, bin_strip_words, .. } = profile.tuning();
        match self.cells {
            Cells::Privatized => of_spans(bin_words).choose(histogram_cells::PRIVATIZED),
            Cells::Strip | Cells::BinRange => {
                start(wgsl::STRIPS, "ups_count_strips", bin_strip_words)
                    .params::<StripParams>()
                    .specialize("UPS_HAS_BIN_RANGES", self.cells == Cells::BinRange)
            }
            Cells::Cached => of_spans(self.amount.words() << CACHE_BITS)
                .choose(histogram_cells::CACHED)
                .constant("UPS_CACHE_BITS", CACHE_BITS),
        }
    }
}

/// Returns the number of values in an item of `input.wgsl`, which is a word or a 64-bit value.
pub(crate) fn values_per_item(format: Format) -> u32 {
    32u32.div_ceil(format.bits)
}

/// Sets up `input.wgsl` in `variant`, for values of `format`.
pub(crate) fn reading(variant: Variant, format: Format) -> Variant {
    variant
        .choose(if format.bits == 64 { histogram_value::WIDE } else { histogram_value::NARROW })
        .constant("UPS_BITS", format.bits)
        .constant("UPS_IS_SIGNED", format.has_sign().into())
        .constant("UPS_HALF_FRACTION", if format.bits == 16 { format.fraction } else { 0 })
        .specialize("UPS_BINS_FLOATS", format.is_float())
}

/// Returns the kernel that rounds the fixed-point sums of float weights.
pub(crate) fn round_sums() -> Variant {
    let variant = Variant::new(wgsl::ROUND_SUMS, "ups_round_sums").params::<RoundParams>();
    let Format { bits, fraction, .. } = Format::of::<f32>();
    variant
        .choose(histogram_amount::FIXED_POINT)
        .constant("UPS_THREADS", THREADS)
        .constant("UPS_BITS", bits)
        .constant("UPS_FRACTION", fraction)
}

/// Returns the variants that shader validation compiles. Between them they have every pair of choices, each size of
/// value, and each switch on and off.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let open = |binning| Lookup { binning, is_closed: false, has_found_edges: false };
    let values = [
        (Format::of::<u8>(), open(Binning::ByValue)),
        (Format::of::<F16>(), open(Binning::Even)),
        (Format::of::<i32>(), open(Binning::Edges)),
        (Format::of::<u64>(), open(Binning::ByValue)),
        (Format::of::<f64>(), Lookup::FOUND),
    ];
    let mut all = vec![round_sums(), found_edges::writing_variant()];
    all.extend(values.map(|(format, _)| found_edges::finding_variant(format)));
    for amount in [Amount::One, Amount::Integer, Amount::Peak, Amount::FixedPoint] {
        let layouts = [Cells::Privatized, Cells::Strip, Cells::BinRange, Cells::Cached].into_iter();
        for (cells, (format, lookup)) in layouts.flat_map(|it| values.map(|value| (it, value))) {
            let (channels, has_rows, joins_equal) =
                if cells == Cells::Privatized { (1, false, false) } else { (3, true, true) };
            let kernel = Kernel { format, lookup, amount, channels, has_rows, cells, joins_equal };
            all.push(kernel.variant(profile));
        }
    }
    covering(all, &["UPS_BITS"], true)
}
