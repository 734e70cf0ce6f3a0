//! Lays out the shorter route of a whole input: Onesweep sorts it into buckets, and then each
//! workgroup finishes a window of them. See `choose.wgsl`.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Profile, Range, Shape};

use crate::grid::Grid;
use crate::kernel::{CELL_BITS, CUT, DIGIT_BITS, HEADER_WORDS, Layout, RADIX, SortParams};
use crate::pass::{Pass, Route};
use crate::tuning::SortTuning;

/// With fewer passes of Onesweep, buckets save none.
const FEWEST_DISPATCHES: u32 = 4;
/// `UpsChoice`, with keys of two words.
const CHOICE_WORDS: u64 = 7 + (1 << CELL_BITS);

/// A bucket that is a window by itself needs a tile of this many halves of the mean, as a curve drawn
/// from a sample is not even.
const HALVES_OF_MEAN_BUCKET: u32 = 5;

/// How a sort that may take buckets makes windows of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buckets {
    shape: Shape,
    /// One, if each bucket is a window, or else two.
    pub(crate) digits: u32,
    /// The longest bucket with which a window is sure to fit its tile.
    slack: u32,
}

impl Buckets {
    /// None if buckets cannot pay.
    pub(crate) fn of(pass: &Pass, dispatches: u32, profile: &Profile) -> Option<Self> {
        let (count, tuning) = (pass.params.count, profile.tuning::<SortTuning>());
        if pass.kernel.layout != Layout::Whole
            || dispatches < FEWEST_DISPATCHES
            || count.limit < tuning.buckets_from
        {
            return None;
        }
        let shapes = pass.kernel.window_shapes(profile);
        let room = count.limit / RADIX * HALVES_OF_MEAN_BUCKET / 2;
        if let Some(shape) = shapes.into_iter().find(|it| it.tile() >= room && count.limit <= tuning.one_digit_up_to) {
            return Some(Self { shape, digits: 1, slack: shape.tile() });
        }
        let ([_, shape, _], mean_bucket) = (shapes, count.limit / RADIX / RADIX);
        let slack = (2 * mean_bucket).clamp(shape.tile() / 8, shape.tile() / 3);
        (mean_bucket <= slack || count.is_on_gpu()).then_some(Self { shape, digits: 2, slack })
    }

    pub(crate) fn params(self, planner: &mut Planner<'_>, params: SortParams) -> SortParams {
        let choice = planner.private(CHOICE_WORDS);
        SortParams {
            choice,
            new_choice: choice,
            forced_route: planner.profile().tuning::<SortTuning>().forced_route,
            bucket_bits: self.digits * DIGIT_BITS,
            stride: self.shape.tile() - self.slack,
            slack: self.slack,
            ..params
        }
    }
}

/// What follows Onesweep. `pass` leads from the spare arrays to the sorted ones, as its last did.
pub(crate) struct Finish {
    pub(crate) pass: Pass,
    pub(crate) buckets: Buckets,
}

impl Job for Finish {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { mut pass, buckets } = self;
        let (profile, params) = (planner.profile(), pass.params);
        let is_in_place = (params.dispatches - buckets.digits).is_multiple_of(2);
        let finish = pass.kernel.finish(buckets.shape, is_in_place, profile);
        if buckets.digits == 1 {
            // The cuts are where the digit's values start.
            let (cuts, first_cut) = (params.state, 2 * HEADER_WORDS);
            pass.params = SortParams { windows: RADIX, cuts, first_cut, ..params };
            return planner.dispatch(finish, RADIX, pass);
        }
        let windows = workgroups(params.count.limit.into(), params.stride)?;
        let grid = Grid::new(planner, windows, params.count.is_on_gpu());
        let cuts = planner.scratch(windows.into());
        pass.params = SortParams { windows, cuts, grid: grid.words, ..params };

        let source = if is_in_place { pass.keys.target } else { pass.keys.source };
        let cut = Pass { keys: Route { source, target: Range::NONE }, ..pass };
        planner.dispatch(pass.kernel.cut(profile), workgroups(windows.into(), CUT.tile())?, cut)?;
        grid.dispatch(planner, finish, pass)
    }
}
