//! Describes the histogram's kernels, for planning and for validation alike.

use upsweep_kernels::internal::shaders::histogram::{self as wgsl, amount, bin, cells};
use upsweep_kernels::internal::{Counted, Format, Profile, Range, Shape, Variant, covering};
use upsweep_kernels::{F16, params};

use crate::bins::BinParams;
use crate::tuning::HistogramTuning;

pub(crate) const THREADS: u32 = 256;

params! {
    pub(crate) struct CountParams {
        count: Counted,
        input: Range,
        row_length: u32,
        /// The workgroups among which the input is divided.
        sharers: u32,
        /// See `cells/window.wgsl`. The copies are a power of two.
        window: u32,
        copies: u32,
        counts: Range,
        /// See `amount/fixed.wgsl`.
        weights: Range,
        peaks: Range,
        spare_bits: u32,
    }
}

params! {
    pub(crate) struct RoundParams {
        cells: u32,
        sums: Range,
        peaks: Range,
        spare_bits: u32,
        counts: Range,
        weights: Range,
        zero: u32,
    }
}

/// See `bin/`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Binning {
    ByValue,
    Even,
    Edges,
}

/// See `amount/`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Amount {
    One,
    Integer,
    Peak,
    Fixed,
}

impl Amount {
    pub(crate) fn words(self) -> u32 {
        if self == Self::Fixed { 2 } else { 1 }
    }
}

/// The choices of `count.wgsl`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    pub(crate) format: Format,
    pub(crate) binning: Binning,
    pub(crate) amount: Amount,
    pub(crate) channels: u32,
    pub(crate) has_rows: bool,
    pub(crate) has_window: bool,
    pub(crate) joins_equal: bool,
}

impl Kernel {
    pub(crate) fn per_word(self) -> u32 {
        32 / self.format.bits
    }

    /// Where an element takes more than a few instructions, a thread has as many elements as it else has words.
    pub(crate) fn tile(self, profile: &Profile) -> Shape {
        let Shape { threads, items } = profile.tuning::<HistogramTuning>().bin_tile;
        let is_light =
            self.binning == Binning::ByValue && self.amount == Amount::One && self.has_window;
        Shape {
            threads: if self.has_window { threads } else { THREADS },
            items: if is_light { items } else { items.div_ceil(self.per_word()) },
        }
    }

    pub(crate) fn variant(self, profile: &Profile) -> Variant {
        let Self { format, binning, .. } = self;
        let variant = Variant::new(wgsl::COUNT, "ups_count_values")
            .params::<BinParams>()
            .params::<CountParams>()
            .shape(self.tile(profile))
            .unchecked(profile)
            .constant("UPS_BITS", format.bits)
            .constant("UPS_IS_SIGNED", format.has_sign().into())
            .constant("UPS_HALF_FRACTION", if format.bits == 16 { format.fraction } else { 0 })
            .constant("UPS_KEPT_WORDS", profile.tuning::<HistogramTuning>().bin_words)
            .specialize("UPS_CHANNELS", self.channels)
            .specialize("UPS_HAS_ROWS", self.has_rows)
            .specialize("UPS_JOINS_EQUAL", self.joins_equal)
            .choose(if self.has_window { cells::WINDOW } else { cells::CACHE })
            .choose(match self.amount {
                Amount::One => amount::ONE,
                Amount::Integer => amount::INTEGER,
                Amount::Peak => amount::PEAK,
                Amount::Fixed => amount::FIXED,
            });
        match binning {
            Binning::ByValue => variant.choose(bin::VALUE),
            Binning::Even | Binning::Edges => variant
                .choose(bin::EDGES)
                .specialize("UPS_BINS_FLOATS", format.is_float())
                .specialize("UPS_HAS_EVEN_EDGES", binning == Binning::Even),
        }
    }
}

pub(crate) fn round() -> Variant {
    let variant = Variant::new(wgsl::ROUND, "ups_round_sums").params::<RoundParams>();
    let Format { bits, fraction, .. } = Format::of::<f32>();
    variant
        .constant("UPS_THREADS", THREADS)
        .constant("UPS_BITS", bits)
        .constant("UPS_FRACTION", fraction)
}

/// The variants that validation sees: every pair of files, with the types and switches in turns.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let values = [
        (Format::of::<u8>(), Binning::ByValue),
        (Format::of::<F16>(), Binning::Even),
        (Format::of::<i32>(), Binning::Edges),
    ];
    let mut all = vec![round()];
    for amount in [Amount::One, Amount::Integer, Amount::Peak, Amount::Fixed] {
        for (has_window, (format, binning)) in
            [true, false].into_iter().flat_map(|it| values.map(|value| (it, value)))
        {
            let (channels, has_rows, joins_equal) =
                if has_window { (1, false, false) } else { (3, true, true) };
            let kernel =
                Kernel { format, binning, amount, channels, has_rows, has_window, joins_equal };
            all.push(kernel.variant(profile));
        }
    }
    covering(all, &["UPS_BITS"], true)
}
