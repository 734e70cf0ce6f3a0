//! Lays out the sort of segments too long for one workgroup.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::{fold, workgroups};
use upsweep_kernels::internal::{Planner, Range, Shape};

use crate::job::{Job, Route};
use crate::kernel::{DIGIT_BITS, HEADER_WORDS, Layout, RADIX, THREADS};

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

impl Job {
    /// Sorts at most `slots` segments that have at most `tiles` tiles together.
    pub(crate) fn onesweep(
        mut self,
        planner: &mut Planner<'_>,
        tile: Shape,
        slots: u32,
        tiles: u32,
    ) -> Result<(), Error> {
        let (profile, kernel) = (planner.profile(), self.kernel);
        let digits = self.params.bits.div_ceil(DIGIT_BITS);
        let routes = [self.keys, self.values];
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
        let histogram_workgroups =
            if is_whole { tiles.min(profile.tuning.histogram_workgroups) } else { tiles };
        self.params.always_moves = always_moves.into();
        (self.params.slots, self.params.tiles) = (slots, tiles);
        (self.params.dispatches, self.params.histogram_workgroups) =
            (dispatches, histogram_workgroups);

        let table_words = if kernel.layout == Layout::Offsets { tiles } else { 0 };
        let state_words = u64::from(HEADER_WORDS + table_words)
            + u64::from(slots) * u64::from(HEADER_WORDS + digits * RADIX);
        self.params.max_workgroups = profile.max_workgroups();
        let is_indirect = is_whole
            && self.count.is_on_gpu()
            && tiles >= MOST_IDLE_TILES
            && fold(tiles, profile.max_workgroups()).is_ok();
        let indirect = is_indirect.then(|| planner.indirect());
        let state = [
            ("ups_state", planner.scratch(state_words)),
            ("ups_status", planner.scratch(u64::from(tiles) * u64::from(RADIX))),
        ];
        let [keys, values] = routes.map(|route| Shuttle::new(planner, route, dispatches));

        let arguments = ("ups_arguments", indirect.map_or(Range::NONE, |indirect| indirect.0));
        self.dispatch(
            planner,
            kernel.clear_state(tile),
            workgroups(state_words, THREADS)?,
            &[state[0], arguments],
        )?;
        if kernel.layout == Layout::Offsets {
            let workgroups = workgroups(self.params.segments.into(), THREADS)?;
            self.dispatch(planner, kernel.list_long_segments(tile), workgroups, &state)?;
        }
        let reading = Self { keys: Route { target: Range::NONE, ..self.keys }, ..self };
        reading.dispatch(planner, kernel.histogram(tile, profile), histogram_workgroups, &state)?;

        for dispatch in 0..dispatches {
            (self.keys, self.values) =
                (keys.leg(dispatch, dispatches), values.leg(dispatch, dispatches));
            self.params.dispatch = dispatch;
            let (variant, (params, bindings)) =
                (kernel.onesweep(tile, profile), self.arguments(&state));
            match indirect {
                Some(indirect) => {
                    planner.dispatch_indirect(variant, indirect, &params, &bindings)?
                }
                None => planner.dispatch(variant, tiles, &params, &bindings)?,
            }
        }
        Ok(())
    }
}
