//! A top-k with its operands checked, and the levels that narrow it down.
//!
//! The first k keys in order lie in the k groups whose own first keys come first. So a pick among the
//! groups' leaders leaves only those groups to look at, whatever the keys are.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Axis, Job, Lines, Planner, Profile};
use upsweep_kernels::{Count, Error, Slice};
use upsweep_radix_sort::internal::Order;

use crate::kernel::{Kernel, LEADERS, Leaders, Level, Outputs, Picks, WRITERS};
use crate::pick::{Goal, Pick};
use crate::tuning::TopKTuning;

/// A team of eight threads finds the leader of a group this large.
const MOST_GROUP_BITS: u32 = 6;

/// The keys of one level; see `level.wgsl`.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    pub(crate) order: &'a Order,
    /// The input's.
    pub(crate) lines: Lines,
    pub(crate) level: Level,
}

impl<'a> Keys<'a> {
    /// The input's shape, and its keys if any can be live.
    pub(crate) fn checked(
        planner: &mut Planner<'_>,
        order: &'a Order,
        input: Slice<'_>,
        axis: Option<Axis>,
        count: Option<Count<'_>>,
    ) -> Result<([u64; 3], Option<Self>), Error> {
        let count = planner.count(count, "input", input.len())?;
        let keys = planner.input("input", input, order.format.bytes(), count.limit.into())?;
        let shape = axis.map_or(Ok([1, input.len(), 1]), |axis| axis.shape(input.len()))?;
        let level = Level { count, keys, level_bits: 0 };
        Ok((shape, Lines::holding(shape, count.limit)?.map(|lines| Self { order, lines, level })))
    }

    /// That of a line in this level.
    pub(crate) fn length(self) -> u32 {
        self.lines.line_length.div_ceil(1 << self.level.level_bits)
    }

    pub(crate) fn kernel(self) -> Kernel<'a> {
        let has_inner = self.lines.inner > 1;
        Kernel { order: self.order, has_inner, has_listed_groups: false, finds_key: false }
    }

    /// The first parameters of every kernel.
    pub(crate) fn arguments(self) -> Arguments {
        Arguments::from(&self.order.ordinal_params()).with(&self.lines).with(&self.level)
    }

    /// Whether this is a search by rank among packed keys. Its scratch is promised to stay under a quarter
    /// of the input, and every word of that weighs twice as much beside keys of half a word.
    pub(crate) fn is_short_of_scratch(self, picks: Picks) -> bool {
        picks.finds_key() && self.order.format.bits < 32
    }

    /// The size of the groups for a pick of `k`, as a power of two, if another level pays.
    fn group_bits(self, k: u32, picks: Picks, profile: &Profile) -> Option<u32> {
        let TopKTuning { level_above, group_candidates, .. } = profile.tuning();
        let (length, least) = (self.length(), LEADERS.items);
        let is_large = length > group_candidates || length * self.lines.number() > level_above;
        // The list of groups takes a word for each pick.
        let keys_per_pick = if self.is_short_of_scratch(picks) { 8 * least } else { 2 * least };
        let pays = is_large && length / k >= keys_per_pick && length > least * least;
        // With the square root, there are as many leaders as candidates.
        let size = (length / k).isqrt().min(group_candidates / k).max(least);
        pays.then(|| size.ilog2().min(MOST_GROUP_BITS))
    }
}

/// Picks in each line, and writes the results.
pub(crate) struct TopKJob<'a> {
    pub(crate) keys: Keys<'a>,
    pub(crate) goal: Goal,
    pub(crate) outputs: Outputs,
}

impl Job for TopKJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { keys, goal, outputs } = self;
        let all = u64::from(keys.lines.number()) * u64::from(goal.picks());
        let mut picks = Picks { picks: goal.picks(), ..Default::default() };
        match goal {
            Goal::Sorted(_) | Goal::InLineOrder(_) => picks.picked = planner.scratch(all),
            _ => picks.found_keys = planner.scratch(all * u64::from(keys.order.format.words())),
        }
        planner.run(Narrowed { keys, goal, picks })?;
        let arguments = keys.arguments().with(&picks).with(&outputs);
        planner.dispatch(keys.kernel().write(), workgroups(all, WRITERS)?, arguments)
    }
}

/// A pick, after those in further levels that pay.
struct Narrowed<'a> {
    keys: Keys<'a>,
    goal: Goal,
    picks: Picks,
}

impl Job for Narrowed<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { keys, goal, picks } = self;
        let mut pick = Pick::new(keys, goal, picks);
        let depth =
            goal.depth().and_then(|k| Some((k, keys.group_bits(k, picks, planner.profile())?)));
        if let Some((k, group_bits)) = depth {
            let positions = planner.scratch(u64::from(keys.lines.number()) * u64::from(k));
            let groups = Picks { picked: positions, picks: k, ..Default::default() };
            planner.run(ListGroups { keys, group_bits, groups })?;
            pick = pick.among(groups, group_bits);
        }
        planner.run(pick)
    }
}

/// Lists the groups that can hold picks.
struct ListGroups<'a> {
    keys: Keys<'a>,
    group_bits: u32,
    groups: Picks,
}

impl Job for ListGroups<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { keys, group_bits, groups } = self;
        let mut leaders = keys;
        leaders.level.level_bits += group_bits;
        let cells = u64::from(leaders.length()) * u64::from(keys.lines.number());
        let target = planner.scratch((cells * keys.order.format.bytes()).div_ceil(4));
        leaders.level.keys = target;
        let arguments = keys.arguments().with(&Leaders { group_bits, target });
        let variant = keys.kernel().leaders(planner.profile());
        planner.dispatch(variant, workgroups(cells << group_bits, LEADERS.tile())?, arguments)?;
        planner.run(Narrowed {
            keys: leaders,
            goal: Goal::InLineOrder(groups.picks),
            picks: groups,
        })
    }
}
