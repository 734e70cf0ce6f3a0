//! The job that plans a histogram once its operands are checked: it lists the passes, and divides the input among
//! the workgroups. A *cell* is one counter of the result, which is a bin of one channel of one row.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Counted, Format, Job, Planner, Profile, Range};

use crate::kernel::{self, Amount, BinParams, Binning, CountParams, Kernel, RoundParams, THREADS};
use crate::tuning::HistogramTuning;

/// The most copies of a cell that a workgroup keeps: one for each bank of workgroup memory.
const MOST_COPIES: u32 = 32;
/// With fewer copies of a cell than this, equal values would contend, so a thread adds up its own first.
const ENOUGH_COPIES: u32 = 16;
/// The tiles that one workgroup takes if it caches cells. The cache never evicts, so a short share lets it follow
/// the data.
const CACHED_TILES: u32 = 4;

/// Adds the histogram of `input` to `counts`, which the caller has cleared if it should start from zero.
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
    /// Dispatches one pass over the input, which adds `amount` for each element to `params.counts`.
    fn add_pass(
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
            is_privatized: true,
            joins_equal: true,
        };
        let share = match self.privatized_share(kernel, params.row_length, profile) {
            Some((share, local_cells)) => {
                let room = profile.tuning::<HistogramTuning>().bin_words / amount.words();
                (params.local_cells, params.copies) =
                    (local_cells, MOST_COPIES.min(1 << (room / local_cells).ilog2()));
                kernel.joins_equal = params.copies < ENOUGH_COPIES;
                share
            }
            None => {
                kernel.is_privatized = false;
                CACHED_TILES
            }
        };
        params.workgroups = self.tiles(kernel, profile).div_ceil(share);
        planner.dispatch(
            kernel.variant(profile),
            params.workgroups,
            Arguments::from(&self.bins).with(&params),
        )
    }

    /// Returns the number of tiles in the input.
    fn tiles(&self, kernel: Kernel, profile: &Profile) -> u32 {
        self.count.limit.div_ceil(kernel.tile(profile).tile() * kernel.per_word())
    }

    /// Returns how many tiles each workgroup takes, and how many cells the rows that it may touch have between
    /// them. Returns nothing if no share is small enough for those cells to fit workgroup memory.
    fn privatized_share(
        &self,
        kernel: Kernel,
        row_length: u32,
        profile: &Profile,
    ) -> Option<(u32, u32)> {
        let tuning: HistogramTuning = profile.tuning();
        let tile = u64::from(kernel.tile(profile).tile() * kernel.per_word());
        let (row_cells, row_length) = (self.channels * self.bins.bins, u64::from(row_length));
        let fitting_rows = u64::from(tuning.bin_words / kernel.amount.words() / row_cells);
        let all_rows = u64::from(self.count.limit).div_ceil(row_length);
        let mut share = u64::from(self.tiles(kernel, profile).div_ceil(tuning.bin_workgroups));
        if all_rows > fitting_rows {
            // Shorten the share to the rows that fit. One row is held back, since a share may start at a row's end.
            share = share.min(fitting_rows.saturating_sub(1) * row_length / tile);
        }
        let rows = all_rows.min((share * tile).div_ceil(row_length) + 1);
        (share > 0).then(|| (share as u32, rows as u32 * row_cells))
    }
}
