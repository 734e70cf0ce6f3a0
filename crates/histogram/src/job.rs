//! The job that plans a histogram once its operands are checked: it lists the passes, and divides the input among
//! the workgroups. A *cell* is one counter of the result, which is a bin of one channel of one row.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Counted, Format, Job, Planner, Profile, Range};

use crate::kernel::{
    self, Amount, BinParams, Binning, Cells, CountParams, Kernel, Lookup, RoundParams, SpanParams,
    StripParams, THREADS,
};
use crate::tuning::HistogramTuning;

/// The most copies of a cell that a workgroup keeps: one for each bank of workgroup memory.
const MOST_COPIES: u32 = 32;
/// With fewer copies of a cell than this, equal values would contend, so a thread adds up its own first.
const ENOUGH_COPIES: u32 = 16;
/// The tiles that one workgroup takes if it caches cells. The cache never evicts, so a short share lets it follow
/// the data.
const CACHED_TILES: u32 = 4;
/// With more cells than this for each element, a workgroup would spend longer on clearing and flushing its cells than
/// it saves in global atomics.
const MOST_CELLS_PER_ELEMENT: u32 = 4;
/// The most channels in a strip: one for each bank of workgroup memory.
const WIDEST_STRIP: u32 = 32;
/// The number of values that a byte can have.
const BYTE_VALUES: u32 = 256;
/// The fewest bytes in each histogram, and the most histograms, for which bytes are counted by value first. Each
/// histogram then takes scratch and a part of a table.
const FEWEST_BYTES_EACH: u32 = 16 * BYTE_VALUES;
const MOST_BYTE_HISTOGRAMS: u32 = 1024;

/// Adds the histogram of `input` to `counts`, which the caller has cleared if it should start from zero.
pub(crate) struct HistogramJob {
    pub(crate) format: Format,
    pub(crate) count: Counted,
    pub(crate) input: Range,
    pub(crate) row_length: u64,
    pub(crate) channels: u32,
    pub(crate) lookup: Lookup,
    pub(crate) bins: BinParams,
    pub(crate) weights: Option<(Range, Format)>,
    pub(crate) counts: Range,
}

impl Job for HistogramJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { count, input, counts, .. } = self;
        if count.limit == 0 {
            return Ok(());
        }
        let row_length = self.row_length.min(count.limit.into()) as u32;
        let histograms = count.limit.div_ceil(row_length).saturating_mul(self.channels);
        if self.pays_by_value(histograms, planner.profile()) {
            return self.count_by_value_first(planner, histograms);
        }
        let params = CountParams { count, input, row_length, counts, ..Default::default() };
        let weights = match self.weights {
            None => return self.add_pass(planner, Amount::One, params),
            Some((weights, format)) if format.is_float() => weights,
            Some((weights, _)) => {
                return self.add_pass(planner, Amount::Integer, CountParams { weights, ..params });
            }
        };
        // Float weights take three dispatches, which `shaders/histogram/weights.wgsl` explains.
        let cells = counts.size() / 4;
        let (peaks, sums) = (planner.scratch(cells), planner.scratch(2 * cells));
        planner.fill(peaks, [0; 2])?;
        planner.fill(sums, [0; 2])?;
        // The sum of a whole row of significands must fit 63 bits. The bits left over extend its precision.
        let row_bits = self.row_length.min(1 << 32).next_power_of_two().ilog2();
        let spare_bits = 63 - f32::MANTISSA_DIGITS - row_bits;
        self.add_pass(planner, Amount::Peak, CountParams { weights, counts: peaks, ..params })?;
        self.add_pass(
            planner,
            Amount::FixedPoint,
            CountParams { weights, peaks, spare_bits, counts: sums, ..params },
        )?;
        let params = RoundParams {
            cells: cells as u32,
            sums,
            peaks,
            spare_bits,
            counts,
            ..Default::default()
        };
        planner.dispatch(kernel::round_sums(), workgroups(cells, THREADS)?, &params)
    }
}

impl HistogramJob {
    /// Whether the values are bytes, and so many that finding the bin of each would cost more than two dispatches.
    fn pays_by_value(&self, histograms: u32, profile: &Profile) -> bool {
        self.format.bits == 8
            && self.lookup.binning != Binning::ByValue
            // Sums of floats would be rounded twice.
            && self.weights.is_none_or(|(_, format)| !format.is_float())
            && self.count.limit >= profile.tuning::<HistogramTuning>().bytes_by_value_from
            && histograms <= MOST_BYTE_HISTOGRAMS.min(self.count.limit / FEWEST_BYTES_EACH)
    }

    /// Counts how often each of the 256 bytes occurs in each of the `histograms`. A second job then bins a table of all
    /// the bytes, with those counts as their weights.
    fn count_by_value_first(self, planner: &mut Planner<'_>, histograms: u32) -> Result<(), Error> {
        let cells = histograms * BYTE_VALUES;
        let by_value = planner.scratch(cells.into());
        planner.fill(by_value, [0; 2])?;
        planner.run(Self {
            format: Format::unsigned(8),
            lookup: Lookup::BY_VALUE,
            bins: BinParams { bins: BYTE_VALUES, ..Default::default() },
            counts: by_value,
            ..self
        })?;
        let word = |first: u32| u32::from_le_bytes([0, 1, 2, 3].map(|it| (first + it) as u8));
        let all_bytes = planner.table((0..cells).step_by(4).map(word).collect());
        planner.run(Self {
            count: Counted::fixed(cells),
            input: all_bytes,
            row_length: BYTE_VALUES.into(),
            channels: 1,
            weights: Some((by_value, Format::WORD)),
            ..self
        })
    }

    /// Dispatches one pass over the input, which adds `amount` for each element to `params.counts`.
    fn add_pass(
        &self,
        planner: &mut Planner<'_>,
        amount: Amount,
        params: CountParams,
    ) -> Result<(), Error> {
        let (&Self { format, lookup, channels, .. }, profile) = (self, planner.profile());
        let (row_length, has_rows) = (params.row_length, params.row_length < self.count.limit);
        let kernel =
            |cells| Kernel { format, lookup, amount, channels, has_rows, cells, joins_equal: true };
        let arguments = Arguments::from(&self.bins).with(&params);
        let (kernel, spans) =
            if let Some(spans) = self.privatized(kernel(Cells::Privatized), row_length, profile) {
                let joins_equal = spans.copies < ENOUGH_COPIES;
                (Kernel { joins_equal, ..kernel(Cells::Privatized) }, spans)
            } else if let Some((strips, workgroups)) =
                self.strips(kernel(Cells::Strip), row_length, profile)
            {
                let has_all_bins = strips.strip_bins == self.bins.bins;
                let cells = if has_all_bins { Cells::Strip } else { Cells::BinRange };
                let variant = kernel(cells).variant(profile);
                return planner.dispatch(variant, workgroups, arguments.with(&strips));
            } else {
                let kernel = kernel(Cells::Cached);
                (kernel, self.spans(kernel, CACHED_TILES * kernel.tile(profile).tile()))
            };
        planner.dispatch(kernel.variant(profile), spans.workgroups, arguments.with(&spans))
    }

    /// Divides the input into spans of `longest_share` words.
    fn spans(&self, kernel: Kernel, longest_share: u32) -> SpanParams {
        let workgroups = self.count.limit.div_ceil(kernel.per_item()).div_ceil(longest_share);
        SpanParams { workgroups, longest_share, ..Default::default() }
    }

    /// Whether a row has so few elements for its cells that most of them stay zero.
    fn is_sparse(&self, row_length: u32) -> bool {
        row_length < self.channels * self.bins.bins / MOST_CELLS_PER_ELEMENT
    }

    /// Divides the input into spans that touch so few rows that all their cells fit workgroup memory. Returns
    /// nothing if there are no such spans, or if they would be too short to pay.
    fn privatized(&self, kernel: Kernel, row_length: u32, profile: &Profile) -> Option<SpanParams> {
        let tuning: HistogramTuning = profile.tuning();
        let (tile, per_word) = (kernel.tile(profile).tile(), kernel.per_item());
        let room = tuning.bin_words / kernel.amount.words();
        let row_cells = self.channels * self.bins.bins;
        let (all_rows, fitting_rows) = (self.count.limit.div_ceil(row_length), room / row_cells);
        let tiles = self.count.limit.div_ceil(tile * per_word);
        let mut share = tiles.div_ceil(tuning.bin_workgroups) * tile;
        if all_rows > fitting_rows {
            // Shorten the share to the rows that fit. One row is held back, since a share may start at a row's end.
            share = share.min(fitting_rows.saturating_sub(1) * row_length / per_word);
            if share >= tile {
                share -= share % tile;
            } else if share == 0 || self.is_sparse(row_length) {
                return None;
            }
        }
        let local_cells = all_rows.min((share * per_word).div_ceil(row_length) + 1) * row_cells;
        let copies = MOST_COPIES.min(1 << (room / local_cells).ilog2());
        Some(SpanParams { local_cells, copies, ..self.spans(kernel, share) })
    }

    /// Divides each row into strips whose cells fit workgroup memory, and also returns the number of workgroups.
    /// Returns nothing if the rows are too short to pay, or if the input would be read too many times.
    fn strips(
        &self,
        kernel: Kernel,
        row_length: u32,
        profile: &Profile,
    ) -> Option<(StripParams, u32)> {
        let tuning: HistogramTuning = profile.tuning();
        let (channels, bins, tile) = (self.channels, self.bins.bins, kernel.tile(profile));
        let room = tuning.bin_strip_words / kernel.amount.words();
        // Each range of bins has to find the bin of every value again, so a costly way to find it allows fewer.
        let most_reads = match self.lookup.binning {
            Binning::ByValue => tuning.bin_reads,
            Binning::Even => tuning.bin_reads / 2,
            Binning::Edges => 1,
        };
        // A strip of one channel also fetches the rest of each pixel and its weights, which count as further reads.
        let ranges = bins.div_ceil(room);
        let weight_words = if self.weights.is_some() { channels } else { 0 };
        let pixel_words =
            channels.div_ceil(kernel::values_per_item(self.format)) * self.format.words();
        let reads = ranges.saturating_mul(pixel_words + weight_words);
        let is_too_short = self.is_sparse(row_length) || row_length < tile.threads;
        if is_too_short || (ranges > 1 && reads > most_reads) {
            return None;
        }
        let across = channels.div_ceil((room / bins).clamp(1, WIDEST_STRIP.min(tile.threads)));
        let (strip_channels, strip_bins) = (channels.div_ceil(across), bins.div_ceil(ranges));
        let strips = self.count.limit.div_ceil(row_length)
            * channels.div_ceil(strip_channels)
            * bins.div_ceil(strip_bins);
        let tile_pixels = tile.threads / strip_channels * tile.items;
        let tiles = row_length.div_ceil(channels).div_ceil(tile_pixels);
        let shares = (tuning.bin_workgroups / strips).clamp(1, tiles);
        Some((StripParams { channels, strip_channels, strip_bins, shares }, strips * shares))
    }
}
