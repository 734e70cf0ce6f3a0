//! Lays out the shorter route of a whole input: Onesweep sorts it into buckets, and then each
//! workgroup finishes a window of them. See `choose.wgsl`.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Profile, Range, Shape};

use crate::grid::Grid;
use crate::kernel::{BUCKET_BITS, CELL_BITS, CUT, Layout, SortParams};
use crate::pass::{Pass, Route};
use crate::tuning::SortTuning;

/// With fewer passes of Onesweep, buckets save none.
const FEWEST_DISPATCHES: u32 = 4;
/// `UpsChoice`, with keys of two words.
pub(crate) const CHOICE_WORDS: u64 = 7 + (1 << CELL_BITS);

/// How a sort that may take buckets cuts its windows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Windows {
    shape: Shape,
    /// The longest bucket with which a window is sure to fit its tile.
    pub(crate) slack: u32,
}

impl Windows {
    /// None if buckets cannot pay.
    pub(crate) fn of(pass: &Pass, dispatches: u32, profile: &Profile) -> Option<Self> {
        let (count, tuning) = (pass.params.count, profile.tuning::<SortTuning>());
        let shape = pass.kernel.window_shape(count.limit, profile);
        let mean_bucket = count.limit >> BUCKET_BITS;
        let slack = (2 * mean_bucket).clamp(shape.tile() / 8, shape.tile() / 3);
        let may_pay = pass.kernel.layout == Layout::Whole
            && dispatches >= FEWEST_DISPATCHES
            && count.limit >= tuning.buckets_from / pass.kernel.key_words.pow(4)
            && (mean_bucket <= slack || count.is_on_gpu());
        may_pay.then_some(Self { shape, slack })
    }
}

/// What follows Onesweep. `pass` leads from the spare arrays to the sorted ones, as its last did.
pub(crate) struct Finish {
    pub(crate) pass: Pass,
    pub(crate) windows: Windows,
}

impl Job for Finish {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { mut pass, windows: Windows { shape, slack } } = self;
        let (profile, count) = (planner.profile(), pass.params.count);
        let stride = shape.tile() - slack;
        let windows = workgroups(count.limit.into(), stride)?;
        let cuts = u64::from(windows) + 1;
        let grid = Grid::new(planner, windows, count.is_on_gpu());
        pass.params = SortParams {
            stride,
            windows,
            cuts: planner.scratch(cuts),
            spare_keys: pass.keys.source,
            spare_values: pass.values.source,
            grid: grid.words,
            ..pass.params
        };
        let sorted = [pass.keys.target, pass.values.target];

        pass.keys = Route { source: sorted[0], target: Range::NONE };
        planner.dispatch(pass.kernel.cut(profile), workgroups(cuts, CUT.tile())?, pass)?;
        [pass.keys, pass.values] = sorted.map(|array| Route { source: array, target: array });
        grid.dispatch(planner, pass.kernel.finish(shape, profile), pass)
    }
}
