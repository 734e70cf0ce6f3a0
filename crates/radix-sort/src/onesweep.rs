//! Lays out the sort of segments too long for one workgroup.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::{fold, workgroups};
use upsweep_kernels::internal::{Job, Planner, Range, Shape};

use crate::kernel::{DIGIT_BITS, HEADER_WORDS, Layout, RADIX, SortParams, THREADS};
use crate::pass::{Pass, Route};
use crate::tuning::SortTuning;

/// Past this, launching the tiles beyond a GPU count can cost more than an indirect dispatch.
const MOST_IDLE_TILES: u32 = 4096;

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
}

impl Job for Onesweep {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { mut pass, tile, slots, tiles } = self;
        let (profile, kernel) = (planner.profile(), pass.kernel);
        let digits = pass.key_params.bits.div_ceil(DIGIT_BITS);
        let routes = [pass.keys, pass.values];
        let always_moves =
            routes.iter().any(|route| route.target != Range::NONE && route.source != route.target);
        let mut dispatches = digits.max(always_moves.into());
        if routes.iter().any(|route| route.is_in_place()) {
            dispatches = dispatches.next_multiple_of(2);
        }
        if dispatches == 0 {
            return Ok(());
        }
        let is_whole = kernel.layout == Layout::Whole;
        let sharers =
            if is_whole { profile.tuning::<SortTuning>().histogram_workgroups } else { tiles };
        let table_words = if kernel.layout == Layout::Offsets { tiles } else { 0 };
        let state_words = u64::from(HEADER_WORDS + table_words)
            + u64::from(slots) * u64::from(HEADER_WORDS + digits * RADIX);
        let is_indirect = is_whole
            && pass.params.count.is_on_gpu()
            && tiles >= MOST_IDLE_TILES
            && fold(tiles, profile.max_workgroups()).is_ok();
        pass.params = SortParams {
            state: planner.scratch(state_words),
            status: planner.scratch(u64::from(tiles) * u64::from(RADIX)),
            slots,
            tiles,
            dispatches,
            always_moves: always_moves.into(),
            histogram_workgroups: tiles.min(sharers),
            arguments: if is_indirect { planner.private(3) } else { Range::NONE },
            max_workgroups: profile.max_workgroups(),
            ..pass.params
        };
        let [keys, values] = routes.map(|route| Shuttle::new(planner, route, dispatches));

        let [clear_state, list_long_segments] = kernel.preparations(tile);
        planner.dispatch(clear_state, workgroups(state_words, THREADS)?, pass)?;
        if kernel.layout == Layout::Offsets {
            let workgroups = workgroups(pass.params.segments.into(), THREADS)?;
            planner.dispatch(list_long_segments, workgroups, pass)?;
        }
        pass.keys.target = Range::NONE;
        planner.dispatch(kernel.histogram(tile, profile), tiles.min(sharers), pass)?;

        for dispatch in 0..dispatches {
            [pass.keys, pass.values] = [&keys, &values].map(|it| it.leg(dispatch, dispatches));
            pass.params.dispatch = dispatch;
            let variant = kernel.onesweep(tile, profile);
            match is_indirect {
                true => planner.dispatch_indirect(variant, pass.params.arguments, pass)?,
                false => planner.dispatch(variant, tiles, pass)?,
            }
        }
        Ok(())
    }
}
