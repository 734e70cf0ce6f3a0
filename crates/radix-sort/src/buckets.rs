//! Lays out the shorter routes of a whole input: Onesweep sorts it into buckets, and then each
//! workgroup finishes a window of them. The GPU decides whether the keys allow that.

use upsweep_kernels::Error;
use upsweep_kernels::internal::{Planner, Profile, Range, Shape, random_word};

use crate::grid::Grid;
use crate::kernel::{CELL_BITS, CUT, Layout, RADIX, Shortcut, SortParams};
use crate::pass::{Pass, Route};
use crate::tuning::SortTuning;

/// Keys with fewer are as quick by their digits.
const FEWEST_DIGITS: u32 = 4;
/// Enough workgroups for the long windows to fill a large GPU, and few enough to cost little when there are none.
const LONG_WINDOW_WORKGROUPS: u32 = 128;
/// `UpsChoice`, with keys of two words.
const CHOICE_WORDS: u64 = 11 + (1 << CELL_BITS);

/// The buckets that a sort may take, and the tile of their windows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buckets {
    window: Shape,
    pub(crate) shortcut: Shortcut,
    /// With a sample: the longest bucket with which a window is sure to fit its tile.
    slack: u32,
    /// The fewest live elements that are worth it.
    shortest: u32,
}

impl Buckets {
    /// None if buckets cannot pay.
    pub(crate) fn of(pass: &Pass, profile: &Profile) -> Option<Self> {
        let (len, tuning) = (pass.params.count.limit, profile.tuning::<SortTuning>());
        let digits = pass.digits();
        if !tuning.has_buckets || pass.kernel.layout != Layout::Whole || digits < FEWEST_DIGITS {
            return None;
        }
        let windows = pass.kernel.window_shapes(profile);
        let shortest = match digits {
            FEWEST_DIGITS => tuning.sampled_from,
            _ => tuning.wide_sampled_from,
        };
        // The top bits of floats are their exponents, which are never even.
        let is_integer_word = pass.kernel.key_words == 1 && !pass.kernel.float;
        let has_top_bits =
            len >= tuning.top_bits_from && is_integer_word && pass.key_params.bits == 32;
        // A GPU count may leave far fewer keys, and top bits pay for fewer.
        let likely = if has_top_bits && pass.params.count.is_on_gpu() { len / 2 } else { len };
        if likely >= shortest {
            return Self::sampled(Shortcut::Sampled, len, shortest, &windows);
        }
        if has_top_bits {
            return Self::sampled(Shortcut::TopBits, len, tuning.top_bits_from, &windows);
        }
        let mean = len / RADIX;
        let (for_even_keys, for_uneven_keys) = (mean * 9 / 8, mean * 5 / 2);
        let room = for_uneven_keys.min(widest_that_pays(&windows).tile()).max(for_even_keys);
        let window = windows.into_iter().find(|it| it.tile() >= room)?;
        let (shortcut, shortest) = (Shortcut::TopDigit, tuning.top_digit_from);
        (len >= shortest).then_some(Self { window, shortcut, slack: 0, shortest })
    }

    fn sampled(shortcut: Shortcut, len: u32, shortest: u32, windows: &[Shape]) -> Option<Self> {
        let longest = len / RADIX / RADIX * 9 / 8;
        // The narrowest is too small to pay.
        let (usual, wider) = (windows[1], widest_that_pays(windows));
        let window = if longest <= usual.tile() / 4 { usual } else { wider };
        let slack = longest.max(window.tile() / 8);
        (slack <= window.tile() / 2).then_some(Self { window, shortcut, slack, shortest })
    }

    fn slack_on_curve(self) -> u32 {
        (2 * self.slack).min(self.window.tile() / 2)
    }

    pub(crate) fn most_windows(self, len: u32) -> u32 {
        match self.shortcut {
            Shortcut::TopDigit => RADIX,
            _ => len.div_ceil(self.window.tile() - self.slack_on_curve()),
        }
    }

    /// Adds what the route needs to `params`.
    pub(crate) fn prepare(self, planner: &mut Planner<'_>, params: &mut SortParams) -> Windows {
        let Self { window, shortcut, slack, shortest } = self;
        params.window_tile = window.tile();
        let windows = self.most_windows(params.count.limit);
        if shortcut == Shortcut::TopDigit {
            return Windows { window, sweeps: 1, grid: Grid::new(planner, windows, false) };
        }
        let (choice, tuning) =
            (planner.private(CHOICE_WORDS), planner.profile().tuning::<SortTuning>());
        *params = SortParams {
            choice,
            new_choice: choice,
            forced_route: tuning.forced_route,
            sample_seed: if tuning.sample_seed == 0 { random_word() } else { tuning.sample_seed },
            long_window_workgroups: windows.min(LONG_WINDOW_WORKGROUPS),
            count_left_to_digits: shortest.saturating_sub(1),
            slack,
            slack_on_curve: self.slack_on_curve(),
            ..*params
        };
        // Only `cut.wgsl` can set their grid. With fewer than the sweeps need for one, it gains nothing.
        let may_be_fewer = shortcut == Shortcut::Sampled && params.grid != Range::NONE;
        Windows { window, sweeps: 2, grid: Grid::new(planner, windows, may_be_fewer) }
    }
}

/// A wider one leaves the device too few workgroups.
fn widest_that_pays(windows: &[Shape]) -> Shape {
    *windows.get(2).unwrap_or(&windows[1])
}

/// The dispatches that finish the buckets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Windows {
    window: Shape,
    /// Those that sort into buckets.
    sweeps: u32,
    grid: Grid,
}

impl Windows {
    /// Adds what follows the sweep that had `pass` and `tile`.
    pub(crate) fn follow(
        self,
        planner: &mut Planner<'_>,
        pass: Pass,
        tile: Shape,
    ) -> Result<(), Error> {
        let (Pass { kernel, params, .. }, profile) = (pass, planner.profile());
        let swept = params.dispatch + 1;
        if swept == self.sweeps && kernel.shortcut == Shortcut::Sampled {
            let keys = Route { source: pass.keys.target, target: Range::NONE };
            let params = SortParams { grid: self.grid.words, ..params };
            let workgroups = self.grid.most.div_ceil(CUT.tile());
            planner.dispatch(
                kernel.cut(tile, profile),
                workgroups,
                Pass { keys, params, ..pass },
            )?;
        }
        if swept < params.dispatches {
            return Ok(());
        }
        // The last sweep leads from the spare arrays to the sorted ones. The buckets may be in either.
        let is_in_place = (swept - self.sweeps).is_multiple_of(2);
        self.grid.dispatch(
            planner,
            kernel.finish(tile, self.window, is_in_place, profile),
            pass,
        )?;
        if kernel.shortcut == Shortcut::TopDigit {
            return Ok(());
        }
        let long_windows = kernel.long_windows(tile, is_in_place, profile);
        planner.dispatch(long_windows, params.long_window_workgroups, pass)
    }
}
