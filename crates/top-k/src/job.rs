//! The jobs that plan a top-k or a search by rank, once its operands are checked.
//!
//! The first k keys of a line lie in the k groups whose maxima come first, so a pick among the group maxima leaves
//! only those groups to look at. The jobs apply that filter recursively:
//!
//! ```text
//! TopKJob
//!   FilteredPick
//!     ListGroups       only if another level pays
//!       (dispatch)     writes the group maxima
//!       FilteredPick   picks k of the maxima, and so lists their groups
//!     Pick             picks among the keys of the listed groups, or among all keys
//!   (dispatch)         writes the results to the caller's outputs
//! ```

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner};

use crate::kernel::{GROUP_MAXIMA_TILE, GroupMaximaParams, Outputs, Picks, WRITE_THREADS};
use crate::level::LevelKeys;
use crate::pick::{Goal, Pick};

/// Picks in each line, and writes the results to the caller's outputs.
pub(crate) struct TopKJob<'a> {
    pub(crate) keys: LevelKeys<'a>,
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
        planner.run(FilteredPick { keys, goal, picks })?;
        write_results(planner, keys, picks, outputs)
    }
}

/// Adds the dispatch that copies the picks among `keys` to the caller's outputs.
pub(crate) fn write_results(
    planner: &mut Planner<'_>,
    keys: LevelKeys<'_>,
    picks: Picks,
    outputs: Outputs,
) -> Result<(), Error> {
    let all = u64::from(keys.lines.number()) * u64::from(picks.picks);
    let arguments = keys.arguments().with(&picks).with(&outputs);
    planner.dispatch(keys.kernel().write(), workgroups(all, WRITE_THREADS)?, arguments)
}

/// Picks in each line of a level, after filtering its keys through further levels if that pays.
struct FilteredPick<'a> {
    keys: LevelKeys<'a>,
    goal: Goal,
    picks: Picks,
}

impl Job for FilteredPick<'_> {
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

/// Lists the groups of each line that can hold picks, in the order of the line.
struct ListGroups<'a> {
    keys: LevelKeys<'a>,
    group_bits: u32,
    /// Where the list goes, and how many groups it has for each line.
    groups: Picks,
}

impl Job for ListGroups<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { keys, group_bits, groups } = self;
        let mut maxima = keys;
        maxima.level.level_bits += group_bits;
        let cells = u64::from(maxima.length()) * u64::from(keys.lines.number());
        let target = planner.scratch((cells * keys.order.format.bytes()).div_ceil(4));
        maxima.level.keys = target;
        let arguments = keys.arguments().with(&GroupMaximaParams { group_bits, target });
        let variant = keys.kernel().group_maxima(planner.profile());
        planner.dispatch(
            variant,
            workgroups(cells << group_bits, GROUP_MAXIMA_TILE.tile())?,
            arguments,
        )?;
        planner.run(FilteredPick {
            keys: maxima,
            goal: Goal::InLineOrder(groups.picks),
            picks: groups,
        })
    }
}
