//! The job that finds the quantiles of each line. It has three ways to do so:
//!
//! | Lines | Quantiles | Way |
//! |---|---|---|
//! | fit a team of threads | any number | One pick sorts each line, and reads them all off. |
//! | are longer | few | Each quantile takes a radix select. |
//! | are longer | many | A copy of the input is sorted, and `sorted_input.wgsl` reads them off. |

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Format, Job, Planner, Range};
use upsweep_radix_sort::internal::{InOut, LineSort, Segments, SortJob};

use crate::job::{TopKJob, write_results};
use crate::kernel::{self, Outputs, Picks, WRITE_THREADS};
use crate::level::LevelKeys;
use crate::pick::{Goal, Pick};
use crate::tuning::TopKTuning;

/// A rank that depends on the number of live keys: the one at a fraction of the line, or the one after that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantile {
    /// A number from 0 to 1.
    pub(crate) fraction: f64,
    /// Whether the next key is wanted, where the line has one.
    pub(crate) is_next: bool,
}

/// Some fractions, in the form that `candidates.wgsl` describes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fractions {
    pub(crate) len: u32,
    /// The first quantile, as the three words of its fraction and then its rank.
    pub(crate) first: [u32; 4],
    /// All the fractions, if there are several.
    pub(crate) table: Range,
}

impl Fractions {
    /// Adds `fractions` to the plan. There must be at least one.
    fn new(planner: &mut Planner<'_>, fractions: &[Quantile]) -> Self {
        let words = |&Quantile { fraction, is_next }: &Quantile| match fraction {
            // The fixed-point fraction cannot hold 1. The kernel clamps this rank to the line's last.
            1.0 => [0, 0, 0, u32::MAX],
            // Bits are dropped only from a fraction so small that it gives rank 0 in any line.
            _ => {
                let fixed = (fraction * 2f64.powi(96)) as u128;
                [fixed as u32, (fixed >> 32) as u32, (fixed >> 64) as u32, is_next.into()]
            }
        };
        let table = match fractions {
            [_] => Range::NONE,
            _ => planner.table(fractions.iter().flat_map(words).collect()),
        };
        Self { len: fractions.len() as u32, first: words(&fractions[0]), table }
    }
}

/// Finds the quantiles of each line, and writes them to the caller's output.
pub(crate) struct QuantilesJob<'a> {
    pub(crate) keys: LevelKeys<'a>,
    pub(crate) fractions: &'a [Quantile],
    pub(crate) outputs: Outputs,
}

impl Job for QuantilesJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self { keys, fractions, outputs }, profile) = (self, planner.profile());
        // Scratch holds a 16-bit key in a whole word, so it may not fit a binding although the operands do.
        let fits =
            |len: u64| len * 4 * u64::from(keys.order.format.words()) <= profile.max_binding();
        if fits(u64::from(keys.lines.number()) * fractions.len() as u64) {
            if kernel::team_tile(keys.order, keys.length(), profile).is_some() {
                let goal = Goal::Quantiles(Fractions::new(planner, fractions));
                return planner.run(TopKJob { keys, goal, outputs });
            }
            let factor = if keys.order.format.bits < 32 { 3 } else { 1 };
            let few = profile.tuning::<TopKTuning>().selected_quantiles.saturating_mul(factor);
            let is_many = fractions.len() as u32 > few;
            if is_many && fits(keys.lines.elements().into()) && keys.lines.elements() < 1 << 30 {
                return planner.run(QuantilesBySort(Self { keys, fractions, outputs }));
            }
        }
        fractions.iter().zip(0..).try_for_each(|(&fraction, first_slot)| {
            let goal = Goal::Quantiles(Fractions::new(planner, &[fraction]));
            planner.run(TopKJob { keys, goal, outputs: Outputs { first_slot, ..outputs } })
        })
    }
}

/// Sorts the lines into scratch, and reads the quantiles from there.
struct QuantilesBySort<'a>(QuantilesJob<'a>);

impl Job for QuantilesBySort<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let QuantilesJob { mut keys, fractions, outputs } = self.0;
        let (source, lines) = (keys.level.keys, keys.lines);
        let target = planner.scratch(source.size() / 4);
        let sort = SortJob::new(keys.order.clone(), keys.level.count, InOut { source, target });
        let job = SortJob { segments: Segments::Rows(lines.line_length), ..sort };
        planner.run(LineSort { job, lines, counts_in_line: false, index: Format::WORD })?;
        keys.level.keys = target;

        let fractions = Fractions::new(planner, fractions);
        let all = u64::from(lines.number()) * u64::from(fractions.len);
        let found_keys = planner.scratch(all * u64::from(keys.order.format.words()));
        let picks = Picks { picks: fractions.len, found_keys, ..Default::default() };
        let pick = Pick::new(keys, Goal::Quantiles(fractions), picks);
        pick.dispatch(planner, pick.kernel().in_sorted_input(), workgroups(all, WRITE_THREADS)?)?;
        write_results(planner, keys, picks, outputs)
    }
}
