//! A histogram with its operands checked, and the division of its work.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Counted, Format, Job, Planner, Profile, Range};

use crate::bins::BinParams;
use crate::kernel::{self, Amount, Binning, CountParams, Kernel, RoundParams, THREADS};
use crate::tuning::HistogramTuning;

/// One for each memory bank.
const MOST_COPIES: u32 = 32;
/// With fewer copies of a cell, a thread joins its equal values first.
const ENOUGH_COPIES: u32 = 16;
/// A workgroup's share of the input where it caches cells. After that its cache starts afresh.
const CACHED_TILES: u32 = 4;

/// Adds to `counts`.
pub(crate) struct HistogramJob {
    pub(crate) format: Format,
    pub(crate) count: Counted,
    pub(crate) input: Range,
    pub(crate) row_length: u64,
    pub(crate) channels: u32,
    pub(crate) binning: Binning,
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
        let params = CountParams { count, input, row_length, counts, ..Default::default() };
        let weights = match self.weights {
            None => return self.add(planner, Amount::One, params),
            Some((weights, format)) if format.is_float() => weights,
            Some((weights, _)) => {
                return self.add(planner, Amount::Integer, CountParams { weights, ..params });
            }
        };
        let cells = counts.size() / 4;
        let (peaks, sums) = (planner.scratch(cells), planner.scratch(2 * cells));
        planner.fill(peaks, [0; 2])?;
        planner.fill(sums, [0; 2])?;
        // A row of significands must fit 63 bits.
        let row_bits = self.row_length.min(1 << 32).next_power_of_two().ilog2();
        let spare_bits = 63 - f32::MANTISSA_DIGITS - row_bits;
        self.add(planner, Amount::Peak, CountParams { weights, counts: peaks, ..params })?;
        self.add(
            planner,
            Amount::Fixed,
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
        planner.dispatch(kernel::round(), workgroups(cells, THREADS)?, &params)
    }
}

impl HistogramJob {
    /// One pass over the input.
    fn add(
        &self,
        planner: &mut Planner<'_>,
        amount: Amount,
        mut params: CountParams,
    ) -> Result<(), Error> {
        let (&Self { format, binning, channels, .. }, profile) = (self, planner.profile());
        let has_rows = params.row_length < self.count.limit;
        let mut kernel = Kernel {
            format,
            binning,
            amount,
            channels,
            has_rows,
            has_window: true,
            joins_equal: true,
        };
        let share = match self.window(kernel, params.row_length, profile) {
            Some((share, window)) => {
                let room = profile.tuning::<HistogramTuning>().bin_words / amount.words();
                (params.window, params.copies) =
                    (window, MOST_COPIES.min(1 << (room / window).ilog2()));
                kernel.joins_equal = params.copies < ENOUGH_COPIES;
                share
            }
            None => {
                kernel.has_window = false;
                CACHED_TILES
            }
        };
        params.sharers = self.tiles(kernel, profile).div_ceil(share);
        planner.dispatch(
            kernel.variant(profile),
            params.sharers,
            Arguments::from(&self.bins).with(&params),
        )
    }

    fn tiles(&self, kernel: Kernel, profile: &Profile) -> u32 {
        self.count.limit.div_ceil(kernel.tile(profile).tile() * kernel.per_word())
    }

    /// A workgroup's share in tiles, and the cells of the rows that it may touch, if it can hold those.
    fn window(&self, kernel: Kernel, row_length: u32, profile: &Profile) -> Option<(u32, u32)> {
        let tuning: HistogramTuning = profile.tuning();
        let tile = u64::from(kernel.tile(profile).tile() * kernel.per_word());
        let (row_cells, row_length) = (self.channels * self.bins.bins, u64::from(row_length));
        let fitting = u64::from(tuning.bin_words / kernel.amount.words() / row_cells);
        let all = u64::from(self.count.limit).div_ceil(row_length);
        let mut share = u64::from(self.tiles(kernel, profile).div_ceil(tuning.bin_workgroups));
        if all > fitting {
            // A share may start at the end of a row.
            share = share.min(fitting.saturating_sub(1) * row_length / tile);
        }
        let rows = all.min((share * tile).div_ceil(row_length) + 1);
        (share > 0).then(|| (share as u32, rows as u32 * row_cells))
    }
}
