//! Lays out the shorter route of a whole input: Onesweep sorts it into buckets, and then each
//! workgroup finishes a window of them. See `choose.wgsl`.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Planner, Profile, Range, Shape};

use crate::grid::Grid;
use crate::kernel::{CELL_BITS, CUT, DIGIT_BITS, HEADER_WORDS, Kernel, Layout, RADIX, SortParams};
use crate::pass::{Pass, Route};
use crate::tuning::SortTuning;

/// With fewer sweeps, buckets save none.
const FEWEST_SWEEPS: u32 = 4;
/// `UpsChoice`, with keys of two words.
const CHOICE_WORDS: u64 = 9 + (1 << CELL_BITS);

/// The buckets of a sort that may take them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buckets {
    pub(crate) sample: Shape,
    pub(crate) window: Shape,
    /// One, if each bucket is a window, or else two.
    pub(crate) digits: u32,
    /// The longest bucket with which a window is sure to fit its tile: by top bits, and by a curve.
    slacks: [u32; 2],
    /// Inputs that are no longer, or whose keys vary in no more bits, are quicker by their digits.
    count_left_to_digits: u32,
    bits_left_to_digits: u32,
}

impl Buckets {
    /// For at most `len` elements, which take `sweeps` by their digits. None if buckets cannot pay.
    pub(crate) fn of(kernel: Kernel, len: u32, sweeps: u32, profile: &Profile) -> Option<Self> {
        let tuning: SortTuning = profile.tuning();
        if kernel.layout != Layout::Whole || sweeps < FEWEST_SWEEPS || len < tuning.buckets_from {
            return None;
        }
        let windows = kernel.window_shapes(profile);
        let one = Self::of_one_digit(len, &windows, &tuning);
        one.or_else(|| Self::of_two_digits(len, sweeps, &windows, &tuning))
    }

    fn of_one_digit(len: u32, windows: &[Shape], tuning: &SortTuning) -> Option<Self> {
        // A curve that is drawn from a sample makes some buckets twice as long as the mean.
        let room = len / RADIX * 5 / 2;
        let window =
            *windows.iter().find(|it| it.tile() >= room && len <= tuning.one_digit_up_to)?;
        let is_short = len <= tuning.sample_narrow_up_to;
        Some(Self {
            sample: if is_short { tuning.sample_narrow } else { tuning.sample },
            window,
            digits: 1,
            slacks: [window.tile(); 2],
            count_left_to_digits: 0,
            bits_left_to_digits: if is_short { 2 } else { 3 } * DIGIT_BITS,
        })
    }

    fn of_two_digits(
        len: u32,
        sweeps: u32,
        windows: &[Shape],
        tuning: &SortTuning,
    ) -> Option<Self> {
        let longest = len / RADIX / RADIX * 5 / 4;
        // The narrowest is too small to pay, and the widest leaves the device too few workgroups.
        let (usual, wider) = (windows[1], *windows.get(2).unwrap_or(&windows[1]));
        let window = if longest <= usual.tile() / 4 { usual } else { wider };
        let (slack, most) = (longest.max(window.tile() / 8), window.tile() / 2);
        let shortest = if sweeps > FEWEST_SWEEPS { 0 } else { tuning.two_digits_from };
        (slack <= most && len >= shortest).then_some(Self {
            sample: tuning.sample,
            window,
            digits: 2,
            slacks: [slack, most.min(2 * slack)],
            count_left_to_digits: shortest.saturating_sub(1),
            bits_left_to_digits: 3 * DIGIT_BITS,
        })
    }

    /// Adds what this route needs to `params`, and returns the grid of its windows.
    pub(crate) fn prepare(self, planner: &mut Planner<'_>, params: &mut SortParams) -> Grid {
        let [slack, slack_on_curve] = self.slacks;
        let (windows, cuts, first_cut) = if self.digits == 1 {
            // The cuts are where the digit's values start.
            (RADIX, params.state, 2 * HEADER_WORDS)
        } else {
            let windows = params.count.limit.div_ceil(self.window.tile() - slack_on_curve);
            (windows, planner.scratch(windows.into()), 0)
        };
        let choice = planner.private(CHOICE_WORDS);
        *params = SortParams {
            choice,
            new_choice: choice,
            forced_route: planner.profile().tuning::<SortTuning>().forced_route,
            count_left_to_digits: self.count_left_to_digits,
            bits_left_to_digits: self.bits_left_to_digits,
            bucket_bits: self.digits * DIGIT_BITS,
            window_tile: self.window.tile(),
            slack,
            slack_on_curve,
            cuts,
            first_cut,
            ..*params
        };
        // Its idle workgroups are cheaper than a sweep's.
        Grid::new(planner, windows, self.digits == 2 && params.grid != Range::NONE)
    }

    /// Follows the second sweep, whose `pass` it takes.
    pub(crate) fn cut(
        planner: &mut Planner<'_>,
        mut pass: Pass,
        tile: Shape,
        windows: Grid,
    ) -> Result<(), Error> {
        pass.keys = Route { source: pass.keys.target, target: Range::NONE };
        pass.params.grid = windows.words;
        let workgroups = workgroups(pass.params.cuts.size() / 4, CUT.tile())?;
        planner.dispatch(pass.kernel.cut(tile, planner.profile()), workgroups, pass)
    }

    /// Follows the last sweep, whose `pass` leads from the spare arrays to the sorted ones.
    pub(crate) fn finish(
        self,
        planner: &mut Planner<'_>,
        pass: Pass,
        windows: Grid,
    ) -> Result<(), Error> {
        let is_in_place = (pass.params.dispatches - self.digits).is_multiple_of(2);
        let finish = pass.kernel.finish(self.window, is_in_place, planner.profile());
        windows.dispatch(planner, finish, pass)
    }
}
