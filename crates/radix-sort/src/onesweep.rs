//! Lays out the sort of segments too long for one workgroup.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Range, Shape};

use crate::buckets::Buckets;
use crate::grid::Grid;
use crate::kernel::{CLEAR, HEADER_WORDS, Layout, RADIX, Shortcut, SortParams, THREADS};
use crate::pass::{Pass, Route};
use crate::tuning::SortTuning;

/// An array's way through the dispatches, back and forth so that the last lands in its target.
struct Shuttle {
    route: Route,
    spare: Range,
}

impl Shuttle {
    fn new(planner: &mut Planner<'_>, mut route: Route, dispatches: u32) -> Self {
        let words = route.source.size().max(route.target.size()) / 4;
        let mut scratch_if =
            |is_needed| if is_needed && words > 0 { planner.scratch(words) } else { Range::NONE };
        if route.target == Range::NONE {
            route.target = scratch_if(dispatches > 2);
        }
        Self { route, spare: scratch_if(dispatches > 1) }
    }

    fn leg(&self, dispatch: u32, dispatches: u32) -> Route {
        let stop =
            |dispatch: u32| [self.spare, self.route.target][(dispatches - dispatch) as usize % 2];
        Route {
            source: dispatch.checked_sub(1).map_or(self.route.source, stop),
            target: stop(dispatch),
        }
    }
}

/// Sorts at most `slots` segments that have at most `tiles` tiles together.
pub(crate) struct Onesweep {
    pub(crate) pass: Pass,
    pub(crate) tile: Shape,
    pub(crate) slots: u32,
    pub(crate) tiles: u32,
    pub(crate) buckets: Option<Buckets>,
}

impl Job for Onesweep {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { mut pass, tile, slots, tiles, buckets } = self;
        let (profile, tuning) = (planner.profile(), planner.profile().tuning::<SortTuning>());
        let digits = pass.digits();
        let routes = [pass.keys, pass.values];
        let mut dispatches = digits.max(pass.params.always_moves);
        if routes.iter().any(|route| route.is_in_place()) {
            dispatches = dispatches.next_multiple_of(2);
        }
        if dispatches == 0 {
            return Ok(());
        }
        let kernel = pass.kernel;
        let is_bounded = kernel.layout == Layout::Bounded;
        let totalled = if kernel.shortcut == Shortcut::TopDigit { digits } else { 0 };
        let table_words =
            if is_bounded { tiles } else { (pass.params.partitions + totalled) * RADIX };
        let state_words = u64::from(HEADER_WORDS + table_words)
            + u64::from(slots) * u64::from(HEADER_WORDS + digits * RADIX);
        let grid = match kernel.shortcut {
            // With one more for the cuts. Such inputs are too short for an indirect dispatch to pay.
            Shortcut::TopDigit => Grid::new(planner, tiles + 1, false),
            // Its spare workgroups draw no ticket, so twice as many cost no more.
            Shortcut::Sampled if tiles / 2 < tuning.indirect_from => {
                Grid::new(planner, tiles, false)
            }
            _ => Grid::new(planner, tiles, is_bounded || pass.params.count.is_on_gpu()),
        };
        let shares = pass.params.count.limit.div_ceil(kernel.histogram_shape(tile, profile).tile());
        let sharers = shares.min(match kernel.shortcut {
            Shortcut::TopBits => tuning.top_bits_workgroups,
            _ => tuning.histogram_workgroups,
        });
        // See `cut_table.wgsl`.
        let cuts = buckets.map_or(0, |it| it.most_windows(pass.params.count.limit) + 2);
        pass.params = SortParams {
            // `finish.wgsl` leaves it clear for the next run.
            state: match buckets {
                Some(_) => planner.private(state_words),
                None => planner.scratch(state_words),
            },
            status: planner.scratch(u64::from(tiles) * u64::from(RADIX) + u64::from(cuts)),
            slots,
            tiles,
            dispatches,
            histogram_workgroups: sharers,
            grid: grid.words,
            ..pass.params
        };
        let [keys, values] = routes.map(|route| Shuttle::new(planner, route, dispatches));

        let [clear_state, list_long_segments] = kernel.preparations(tile);
        pass.keys.target = Range::NONE;
        let windows = buckets.map(|it| it.prepare(planner, &mut pass.params));
        if kernel.shortcut == Shortcut::Sampled {
            planner.dispatch(kernel.choose(tile, profile), 1, pass)?;
        } else if buckets.is_none() {
            planner.dispatch(clear_state, workgroups(state_words, CLEAR.tile())?, pass)?;
        }
        if is_bounded {
            let workgroups = workgroups(pass.params.segments.into(), THREADS)?;
            planner.dispatch(list_long_segments, workgroups, pass)?;
        }
        match kernel.layout {
            Layout::Whole => {
                let samplers = u32::from(kernel.shortcut == Shortcut::TopBits);
                planner.dispatch(kernel.histogram(tile, profile), samplers + sharers, pass)?
            }
            _ => grid.dispatch(planner, kernel.histogram(tile, profile), pass)?,
        }

        for dispatch in 0..dispatches {
            [pass.keys, pass.values] = [&keys, &values].map(|it| it.leg(dispatch, dispatches));
            pass.params.dispatch = dispatch;
            let is_partition = dispatch < pass.params.partitions;
            if is_partition {
                grid.dispatch(planner, kernel.partition(tile, profile), pass)?;
            }
            if !is_partition || kernel.numeric {
                let params = SortParams { is_for_ties: is_partition.into(), ..pass.params };
                grid.dispatch(planner, kernel.onesweep(tile, profile), Pass { params, ..pass })?;
            }
            if let Some(windows) = windows {
                windows.follow(planner, pass, tile)?;
            }
        }
        Ok(())
    }
}
