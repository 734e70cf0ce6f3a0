//! The *pick*: the step of top-k that finds the wanted keys among each line's candidates. This module chooses its
//! kernels by the number of candidates in a line:
//!
//! | Candidates | Shader in `shaders/top_k` |
//! |---|---|
//! | fit one tile | `sorted_lines.wgsl` sorts their ordinals |
//! | fit one tile, in a top-k of few keys or of a large k | `short_lines.wgsl` ranks them all, so no sort follows |
//! | suit one workgroup | `long_lines.wgsl` runs a radix select |
//! | more | `chunked_lines.wgsl` runs the same select over chunks, in several dispatches |

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Profile, Range, Variant};
use upsweep_radix_sort::internal::{InOut, Segments, SortJob};

use crate::kernel::{self, Kernel, PickParams, Picks, SELECT_BITS};
use crate::level::LevelKeys;
use crate::quantiles::Fractions;
use crate::tuning::TopKTuning;

/// The most candidates for one workgroup. lavapipe silently leaves all loops once a thread has run 65,535
/// iterations.
const LONGEST_CHUNK: u32 = 1 << 20;

/// What to pick in each line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal {
    /// The positions of the first k keys, in the order of the keys.
    Sorted(u32),
    /// The positions of the first k keys, in the order of the line.
    InLineOrder(u32),
    /// The key of this rank, counted from 0.
    Rank(u32),
    /// The keys at these fractions of the line's live keys.
    Quantiles(Fractions),
}

impl Goal {
    /// Returns the number of results for each line.
    pub(crate) fn picks(self) -> u32 {
        match self {
            Self::Sorted(k) | Self::InLineOrder(k) => k,
            Self::Rank(_) => 1,
            Self::Quantiles(fractions) => fractions.len,
        }
    }

    /// Returns the k for which the result depends only on a line's first k keys in order. A quantile has none,
    /// since its rank depends on a count that may be on the GPU.
    pub(crate) fn depth(self) -> Option<u32> {
        match self {
            Self::Sorted(k) | Self::InLineOrder(k) => Some(k),
            Self::Rank(rank) => Some(rank + 1),
            Self::Quantiles(_) => None,
        }
    }
}

/// The job that picks among the candidates of each line of one level.
#[derive(Clone, Copy)]
pub(crate) struct Pick<'a> {
    keys: LevelKeys<'a>,
    /// Whether the picks must end up in the order of their keys.
    is_sorted: bool,
    picks: Picks,
    params: PickParams,
}

impl<'a> Pick<'a> {
    /// Makes a pick whose candidates are all the keys of each line.
    pub(crate) fn new(keys: LevelKeys<'a>, goal: Goal, picks: Picks) -> Self {
        let fractions = if let Goal::Quantiles(it) = goal { Some(it) } else { None };
        let last_rank = goal.depth().map_or(0, |k| k - 1);
        let [low, middle, high, rank] = fractions.map_or([0, 0, 0, last_rank], |it| it.first);
        let params = PickParams {
            candidates: keys.length(),
            rank,
            fraction: [low, middle, high],
            is_quantile: fractions.is_some().into(),
            fractions: fractions.map_or(Range::NONE, |it| it.table),
            keeps_line_order: matches!(goal, Goal::InLineOrder(_)).into(),
            ..Default::default()
        };
        Self { keys, is_sorted: matches!(goal, Goal::Sorted(2..)), picks, params }
    }

    /// Restricts the candidates to the groups that a pick in the next level has listed.
    pub(crate) fn among(
        self,
        Picks { picked: groups, picks: listed_groups, .. }: Picks,
        group_bits: u32,
    ) -> Self {
        let candidates = listed_groups << group_bits;
        Self {
            params: PickParams { groups, listed_groups, group_bits, candidates, ..self.params },
            ..self
        }
    }

    pub(crate) fn kernel(self) -> Kernel<'a> {
        let finds_key = self.picks.finds_key();
        Kernel { has_listed_groups: self.params.listed_groups > 0, finds_key, ..self.keys.kernel() }
    }

    pub(crate) fn dispatch(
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

    /// Whether `short_lines.wgsl` suits this pick better than `sorted_lines.wgsl`. Its merge sort is the slower one,
    /// but it finishes few keys sooner, and saves the sort of the picks.
    fn prefers_ranking(self, profile: &Profile) -> bool {
        let (candidates, lines) = (self.params.candidates, self.keys.lines.number());
        let is_small =
            candidates.saturating_mul(lines) <= profile.tuning::<TopKTuning>().level_above;
        !self.picks.finds_key() && (is_small || self.is_sorted && 3 * self.picks.picks > candidates)
    }

    /// Returns this pick with no output bound, for the dispatches that only count.
    fn without_picks(self) -> Self {
        Self { picks: Picks::default(), ..self }
    }
}

impl Job for Pick<'_> {
    fn lay_out(mut self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (order, profile, lines) =
            (self.keys.order, planner.profile(), self.keys.lines.number());
        let lines_per_tile = kernel::short_tile(order, profile).tile() / self.params.candidates;
        if lines_per_tile > 0 && self.prefers_ranking(profile) {
            return self.dispatch(
                planner,
                self.kernel().short(profile),
                lines.div_ceil(lines_per_tile),
            );
        }
        if !self.is_sorted {
            return planner.run(PickInLineOrder(self));
        }
        // The other kernels leave the picks in the order of the line. So they also write their ordinals (the unsigned
        // integers that order as the keys do), and a stable sort by those puts the positions in order.
        let (positions, k) = (self.picks.picked, self.picks.picks);
        let ordinals = planner.scratch(u64::from(lines * k) * u64::from(order.format.words()));
        self.picks.ordinals = ordinals;
        planner.run(PickInLineOrder(self))?;
        let [keys, values] =
            [ordinals, positions].map(|range| InOut { source: range, target: range });
        let sort = SortJob::new(order.of_ordinals(), Counted::fixed(lines * k), keys);
        planner.run(SortJob { values, value_words: 1, segments: Segments::Rows(k), ..sort })
    }
}

/// A pick that stores positions in the order of the line, or the keys of a search by rank.
struct PickInLineOrder<'a>(Pick<'a>);

impl Job for PickInLineOrder<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self(pick), profile) = (self, planner.profile());
        let (lines, candidates) = (pick.keys.lines.number(), pick.params.candidates);
        // A radix select finds only one rank. `QuantilesJob` asks for several only if the lines fit a team.
        let suits_team = candidates <= profile.tuning::<TopKTuning>().pick_sorted_up_to
            || pick.picks.finds_key() && pick.picks.picks > 1;
        match kernel::team_tile(pick.keys.order, candidates, profile).filter(|_| suits_team) {
            Some(tile) => {
                let workgroups = kernel::team_workgroups(tile, candidates, lines);
                pick.dispatch(planner, pick.kernel().sorted(tile, profile), workgroups)
            }
            None => planner.run(RadixSelect(pick)),
        }
    }
}

/// A pick by radix select, with one workgroup for each line or one for each chunk of a line.
struct RadixSelect<'a>(Pick<'a>);

impl Job for RadixSelect<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self(mut pick), profile) = (self, planner.profile());
        let TopKTuning { pick_alone_up_to, pick_workgroups, .. } = profile.tuning();
        let (lines, candidates) = (pick.keys.lines.number(), pick.params.candidates);
        let tile = kernel::long_tile(pick.keys.order, candidates, profile);
        let [whole_line, count_digits, narrow, collect] = pick.kernel().long(tile, profile);
        // Cut the lines into enough chunks to fill the device, but not into tiny ones.
        let share = candidates.div_ceil((pick_workgroups / lines).max(1));
        let chunk_length =
            share.max(pick_alone_up_to / 2).min(LONGEST_CHUNK).next_multiple_of(tile.tile());
        // Chunks need an 8 KiB histogram in scratch for each line, so a plan that must save scratch takes them only
        // for longer lines.
        let factor = if pick.keys.must_save_scratch(pick.picks) { 2 } else { 1 };
        let alone_up_to = pick_alone_up_to.saturating_mul(factor);
        if candidates <= chunk_length.max(alone_up_to) {
            return pick.dispatch(planner, whole_line, lines);
        }

        let chunks = workgroups(candidates.into(), chunk_length)?;
        let line_sums = planner.scratch(u64::from(lines) << SELECT_BITS);
        let line_cuts = planner.scratch(4 * u64::from(lines));
        let chunk_counts = planner.scratch(2 * u64::from(lines * chunks));
        pick.params =
            PickParams { chunk_length, chunks, line_sums, line_cuts, chunk_counts, ..pick.params };
        planner.fill(line_sums, [0; 2])?;
        let has_positions = pick.picks.picked != Range::NONE;
        for digit_end in (1..=pick.keys.order.format.bits).rev().step_by(SELECT_BITS as usize) {
            pick.params.digit_end = digit_end;
            let pick = if has_positions { pick.without_picks() } else { pick };
            pick.dispatch(planner, count_digits.clone(), lines * chunks)?;
            pick.dispatch(planner, narrow.clone(), lines)?;
        }
        if has_positions {
            // All digits are known. The first dispatch counts each chunk's picks, and the second stores them.
            pick.params.digit_end = 0;
            pick.without_picks().dispatch(planner, collect.clone(), lines * chunks)?;
            pick.dispatch(planner, collect, lines * chunks)?;
        }
        Ok(())
    }
}
