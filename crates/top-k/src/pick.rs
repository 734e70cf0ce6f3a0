//! The choice among each line's candidates, and its kernels by their number.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Range, Variant};
use upsweep_radix_sort::internal::{InOut, Segments, SortJob};

use crate::job::Keys;
use crate::kernel::{self, Kernel, PickParams, Picks, SELECT_BITS};
use crate::tuning::TopKTuning;

/// The most candidates for one workgroup, since lavapipe bounds the turns of a thread's loops.
const LONGEST_CHUNK: u32 = 1 << 20;

/// What to pick in each line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal {
    /// The positions of the first so many keys in order.
    Sorted(u32),
    /// The same as they come in the line.
    InLineOrder(u32),
    /// The key of this rank, from 0.
    Rank(u32),
    Quantile(f64),
}

impl Goal {
    pub(crate) fn picks(self) -> u32 {
        match self {
            Self::Sorted(k) | Self::InLineOrder(k) => k,
            Self::Rank(_) | Self::Quantile(_) => 1,
        }
    }

    /// How many of the first keys in order it depends on, if that is known.
    pub(crate) fn depth(self) -> Option<u32> {
        match self {
            Self::Sorted(k) | Self::InLineOrder(k) => Some(k),
            Self::Rank(rank) => Some(rank + 1),
            Self::Quantile(_) => None,
        }
    }

    /// See `ups_wanted_rank`.
    fn rank_and_fraction(self) -> (u32, [u32; 3]) {
        match self {
            Self::Quantile(1.0) => (u32::MAX, [0; 3]),
            Self::Quantile(fraction) => {
                // The bits that this drops belong to fractions too small to pass the first key.
                let fixed = (fraction * 2f64.powi(96)) as u128;
                (0, [0, 32, 64].map(|shift| (fixed >> shift) as u32))
            }
            _ => (self.depth().map_or(0, |k| k - 1), [0; 3]),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pick<'a> {
    keys: Keys<'a>,
    is_sorted: bool,
    picks: Picks,
    params: PickParams,
}

impl<'a> Pick<'a> {
    /// Among all the keys.
    pub(crate) fn new(keys: Keys<'a>, goal: Goal, picks: Picks) -> Self {
        let ((rank, fraction), candidates) = (goal.rank_and_fraction(), keys.length());
        let keeps_line_order = matches!(goal, Goal::InLineOrder(_)).into();
        let is_quantile = matches!(goal, Goal::Quantile(_)).into();
        let params = PickParams {
            candidates,
            rank,
            fraction,
            is_quantile,
            keeps_line_order,
            ..Default::default()
        };
        Self { keys, is_sorted: matches!(goal, Goal::Sorted(2..)), picks, params }
    }

    /// Only among the keys of these groups.
    pub(crate) fn among(
        self,
        Picks { picked: groups, picks: listed, .. }: Picks,
        group_bits: u32,
    ) -> Self {
        let candidates = listed << group_bits;
        Self {
            params: PickParams { groups, listed, group_bits, candidates, ..self.params },
            ..self
        }
    }

    fn kernel(self) -> Kernel<'a> {
        let finds_key = self.picks.finds_key();
        Kernel { has_listed_groups: self.params.listed > 0, finds_key, ..self.keys.kernel() }
    }

    fn dispatch(
        self,
        planner: &mut Planner<'_>,
        variant: Variant,
        workgroups: u32,
    ) -> Result<(), Error> {
        planner.dispatch(
            variant,
            workgroups,
            self.keys.arguments().with(&self.picks).with(&self.params),
        )
    }

    fn without_picks(self) -> Self {
        Self { picks: Picks::default(), ..self }
    }
}

impl Job for Pick<'_> {
    fn lay_out(mut self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (order, profile, lines) =
            (self.keys.order, planner.profile(), self.keys.lines.number());
        let lines_per_tile = kernel::short_tile(order, profile).tile() / self.params.candidates;
        if lines_per_tile > 0 {
            return self.dispatch(
                planner,
                self.kernel().short(profile),
                lines.div_ceil(lines_per_tile),
            );
        }
        if !self.is_sorted {
            return planner.run(RadixSelect(self));
        }
        let (positions, k) = (self.picks.picked, self.picks.picks);
        let ordinals = planner.scratch(u64::from(lines * k) * u64::from(order.format.words()));
        self.picks.ordinals = ordinals;
        planner.run(RadixSelect(self))?;
        let [keys, values] =
            [ordinals, positions].map(|range| InOut { source: range, target: range });
        let sort = SortJob::new(order.of_ordinals(), Counted::fixed(lines * k), keys);
        planner.run(SortJob { values, value_words: 1, segments: Segments::Rows(k), ..sort })
    }
}

/// See `long.wgsl`.
struct RadixSelect<'a>(Pick<'a>);

impl Job for RadixSelect<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self(mut pick), profile) = (self, planner.profile());
        let TopKTuning { pick_alone_up_to, pick_workgroups, .. } = profile.tuning();
        let (lines, candidates) = (pick.keys.lines.number(), pick.params.candidates);
        let tile = kernel::long_tile(pick.keys.order, candidates, profile);
        let [whole, weigh, narrow, collect] = pick.kernel().long(tile, profile);
        let share = candidates.div_ceil((pick_workgroups / lines).max(1));
        let chunk =
            share.max(pick_alone_up_to / 2).min(LONGEST_CHUNK).next_multiple_of(tile.tile());
        // Chunks take 8 KiB of sums for each line.
        let factor = if pick.keys.is_short_of_scratch(pick.picks) { 2 } else { 1 };
        let alone_up_to = pick_alone_up_to.saturating_mul(factor);
        if candidates <= chunk.max(alone_up_to) {
            return pick.dispatch(planner, whole, lines);
        }

        let chunks = workgroups(candidates.into(), chunk)?;
        let line_sums = planner.scratch(u64::from(lines) << SELECT_BITS);
        let line_cuts = planner.scratch(4 * u64::from(lines));
        let chunk_counts = planner.scratch(2 * u64::from(lines * chunks));
        pick.params =
            PickParams { chunk, chunks, line_sums, line_cuts, chunk_counts, ..pick.params };
        planner.fill(line_sums, [0; 2])?;
        let has_positions = pick.picks.picked != Range::NONE;
        for above in (1..=pick.keys.order.format.bits).rev().step_by(SELECT_BITS as usize) {
            pick.params.above = above;
            let pick = if has_positions { pick.without_picks() } else { pick };
            pick.dispatch(planner, weigh.clone(), lines * chunks)?;
            pick.dispatch(planner, narrow.clone(), lines)?;
        }
        if has_positions {
            pick.params.above = 0;
            pick.without_picks().dispatch(planner, collect.clone(), lines * chunks)?;
            pick.dispatch(planner, collect, lines * chunks)?;
        }
        Ok(())
    }
}
