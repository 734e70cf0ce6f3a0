//! Onesweep, for whole inputs, rows and segments that are too long for one workgroup. Its kernels are in
//! `shaders/radix_sort/onesweep`, where `state.wgsl` introduces the algorithm.
//!
//! [`Onesweep`] is the plain sort. The bucket routes build on the same [`Kernels`] and [`Passes`].

use upsweep_kernels::internal::shaders::radix_sort::onesweep::{self as wgsl, sort_buckets};
use upsweep_kernels::internal::shaders::{File, workgroup};
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Job, Planner, Profile, Range, Shape, Variant, shape};
use upsweep_kernels::{Error, Path, params};

use crate::elements::{Elements, InOut, Layout, Sorting};
use crate::grid::{self, Grid};
use crate::tuning::SortTuning;

const DIGIT_BITS: u32 = 8;
pub(crate) const RADIX: u32 = 1 << DIGIT_BITS;
/// The size of the state's header, and of each entry's. It is a whole cache line, so that the rows stay aligned.
const HEADER_WORDS: u32 = 32;
/// The words of the state that one workgroup clears. Listing the long segments takes as many threads.
const CLEARING: Shape = shape(256, 8);

params! {
    pub(crate) struct OnesweepParams {
        /// The buffer that `state.wgsl` describes.
        state: Range,
        /// The statuses of the look-back: a word for each digit value of each tile.
        status: Range,
        /// The most long segments, and the most tiles, for which those two have room.
        entries: u32,
        tiles: u32,
        /// The number of this pass, and of all the passes that the plan dispatches.
        dispatch: u32,
        dispatches: u32,
        /// The workgroups that share the histogram of a whole input.
        histogram_workgroups: u32,
        /// Whether the first pass is `unordered_pass.wgsl`.
        has_unordered_pass: u32,
        /// Whether this dispatch only backs that pass up, for keys that include a NaN or -0.
        runs_only_with_ties: u32,
        /// Whether the plan has a direct pass, which `ups_schedule_of` explains, and whether this dispatch is it.
        has_direct_pass: u32,
        is_direct_pass: u32,
        /// The workgroups of a pass, if they are persistent.
        persistent_workgroups: u32,
    }
}

/// Returns the number of digits that a sort has.
pub(crate) fn digits(sorting: &Sorting) -> u32 {
    sorting.key_params.bits.div_ceil(DIGIT_BITS)
}

/// Returns the tile of the passes for `len` elements.
pub(crate) fn tile(elements: Elements, len: u32, profile: &Profile) -> Shape {
    let tuning: SortTuning = profile.tuning();
    elements.scaled(match len {
        _ if len <= tuning.sort_narrow_up_to => tuning.sort_narrow,
        _ if len >= tuning.sort_wide_from && elements.has_values() => tuning.sort_wide,
        _ if elements.is_numeric && elements.has_values() => tuning.numeric_pairs,
        _ => tuning.sort,
    })
}

/// Describes Onesweep's kernels, for planning and for validation alike.
#[derive(Clone, Copy)]
pub(crate) struct Kernels<'a> {
    pub(crate) elements: Elements,
    /// The tile of the passes, which the other kernels have to know too.
    pub(crate) tile: Shape,
    pub(crate) profile: &'a Profile,
}

impl Kernels<'_> {
    /// Returns a variant of a kernel that imports `state.wgsl` and reads keys.
    pub(crate) fn variant(self, file: File, entry: &'static str, shape: Shape) -> Variant {
        let variant = self.with_state(self.elements.variant(file, entry, shape, self.profile));
        // Keys of two words are arrays of arrays, which NVIDIA's driver has miscompiled in rolled loops of other
        // kernels.
        let variant = if self.elements.key_words == 1 {
            variant.unrolled_by_driver(self.profile)
        } else {
            variant
        };
        variant.subgroups(self.profile)
    }

    fn with_state(self, variant: Variant) -> Variant {
        variant
            .params::<OnesweepParams>()
            .choose(sort_buckets::NONE)
            .constant("UPS_PASS_TILE", self.tile.tile())
            .constant("UPS_DIGIT_BITS", DIGIT_BITS)
            .constant("UPS_HEADER_WORDS", HEADER_WORDS)
    }

    /// Returns the kernel that clears the state, and the one that lists the long segments.
    pub(crate) fn preparations(self) -> [Variant; 2] {
        ["ups_clear_state", "ups_list_long_segments"].map(|entry| {
            self.with_state(self.elements.plain_variant(wgsl::PREPARE, entry, CLEARING))
        })
    }

    /// Returns the histogram's tile. It divides a tile of the passes about evenly, so that few loads are padding.
    pub(crate) fn histogram_shape(self) -> Shape {
        let most = self.elements.scaled(self.profile.tuning::<SortTuning>().histogram);
        let part = self.tile.tile().div_ceil(self.tile.tile().div_ceil(most.tile()));
        Shape { items: part.div_ceil(most.threads), ..most }
    }

    pub(crate) fn histogram(self) -> Variant {
        self.variant(wgsl::HISTOGRAM, "ups_histogram", self.histogram_shape())
            .specialize("UPS_LAYOUT", self.elements.layout as u32)
    }

    pub(crate) fn pass(self, is_persistent: bool) -> Variant {
        self.with_ranking(self.variant(wgsl::PASS, "ups_onesweep", self.tile))
            .specialize("UPS_IS_PERSISTENT", is_persistent)
            .constant("UPS_STRIDE", self.profile.tuning::<SortTuning>().look_back_stride)
            .specialize("UPS_LAYOUT", self.elements.layout as u32)
            .specialize("UPS_PAYLOAD_WORDS", self.elements.value_words)
    }

    /// Returns the unordered first pass. It takes the same tiles as the others, but spreads them over more threads.
    pub(crate) fn unordered_pass(self) -> Variant {
        let tuned = self.profile.tuning::<SortTuning>().unordered_pass_threads;
        let threads = (tuned / self.elements.key_words).max(RADIX);
        let shape = Shape { threads, items: self.tile.tile().div_ceil(threads) };
        self.variant(wgsl::UNORDERED_PASS, "ups_unordered_pass", shape)
            .specialize("UPS_PAYLOAD_WORDS", 0u32)
    }

    /// Chooses how a kernel that imports the workgroup's ranking ranks its keys.
    pub(crate) fn with_ranking(self, variant: Variant) -> Variant {
        let (profile, variant) = (self.profile, variant.bounded_wait(self.profile));
        match profile.path == Path::Tuned && profile.tuning::<SortTuning>().orderly_atomics {
            true => variant.choose(workgroup::rank_method::CHECKED_ATOMICS),
            false => variant,
        }
    }
}

/// Plain Onesweep, for at most `segments` long segments that have at most `tiles` tiles together.
#[derive(Clone, Copy)]
pub(crate) struct Onesweep {
    pub(crate) sorting: Sorting,
    pub(crate) tile: Shape,
    pub(crate) segments: u32,
    pub(crate) tiles: u32,
}

impl Onesweep {
    /// Returns the number of passes that a plan dispatches. An array that is sorted in place needs an even number.
    fn dispatches(&self) -> u32 {
        let Sorting { keys, values, params, .. } = self.sorting;
        let passes = digits(&self.sorting).max(params.always_moves);
        if keys.is_in_place() || values.is_in_place() { passes.next_multiple_of(2) } else { passes }
    }

    /// Returns the size of the state, with `more_rows` for a bucket route at its end.
    pub(crate) fn state_words(&self, more_rows: u32) -> u64 {
        let entry = HEADER_WORDS + digits(&self.sorting) * RADIX;
        let tail = match self.sorting.elements.layout {
            Layout::Whole => (1 + more_rows) * RADIX,
            Layout::Rows => 0,
            Layout::Marked => self.tiles,
        };
        u64::from(HEADER_WORDS + tail) + u64::from(self.segments) * u64::from(entry)
    }

    /// Returns the size of the look-back's statuses.
    pub(crate) fn status_words(&self) -> u64 {
        u64::from(self.tiles) * u64::from(RADIX)
    }
}

impl Job for Onesweep {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        if self.dispatches() == 0 {
            return Ok(());
        }
        let Sorting { elements, params, bounds, .. } = self.sorting;
        let is_marked = elements.layout == Layout::Marked;
        let grid = Grid::new(planner, self.tiles, is_marked || params.count.is_on_gpu());
        let state = planner.scratch(self.state_words(0));
        let status = planner.scratch(self.status_words());
        let most_sharers = planner.profile().tuning::<SortTuning>().histogram_workgroups;
        let passes = Passes::new(planner, self, grid, [state, status], most_sharers);

        let [clear_state, list_long_segments] = passes.kernels.preparations();
        let clearers = workgroups(self.state_words(0), CLEARING.tile())?;
        planner.dispatch(clear_state, clearers, passes.input_arguments())?;
        if is_marked {
            let listers = workgroups(bounds.segments.into(), CLEARING.threads)?;
            planner.dispatch(list_long_segments, listers, passes.input_arguments())?;
        }
        let histogram_grid = match elements.layout {
            Layout::Whole => Grid::direct(passes.params.histogram_workgroups),
            Layout::Rows | Layout::Marked => grid,
        };
        histogram_grid.dispatch(planner, passes.kernels.histogram(), passes.input_arguments())?;
        for (grid, variant, arguments) in passes.dispatches(Some(0)) {
            grid.dispatch(planner, variant, arguments)?;
        }
        Ok(())
    }
}

/// The memory and the parameters of one run of Onesweep, from which each of its dispatches follows.
pub(crate) struct Passes<'a> {
    pub(crate) kernels: Kernels<'a>,
    pub(crate) params: OnesweepParams,
    grid: Grid,
    sorting: Sorting,
    keys: PingPong,
    values: PingPong,
}

impl<'a> Passes<'a> {
    /// Asks for the scratch arrays. At most `most_sharers` workgroups share the histogram of a whole input.
    pub(crate) fn new(
        planner: &mut Planner<'a>,
        onesweep: Onesweep,
        grid: Grid,
        [state, status]: [Range; 2],
        most_sharers: u32,
    ) -> Self {
        let Onesweep { mut sorting, tile, segments, tiles } = onesweep;
        let (elements, len, profile) = (sorting.elements, sorting.capacity(), planner.profile());
        let kernels = Kernels { elements, tile, profile };
        let is_worth_backup = len >= profile.tuning::<SortTuning>().numeric_unordered_from;
        let has_unordered_pass = elements.layout == Layout::Whole
            && elements.is_keys_only
            && (!elements.is_numeric || is_worth_backup);
        // An idle unordered pass would still load its keys, so plans that have one do without the direct pass.
        let has_direct_pass = len >= profile.tuning::<SortTuning>().direct_pass_from
            && onesweep.dispatches() > 1
            && !(has_unordered_pass || sorting.keys.is_in_place() || sorting.values.is_in_place());
        let params = OnesweepParams {
            state,
            status,
            entries: segments,
            tiles,
            dispatches: onesweep.dispatches(),
            histogram_workgroups: len
                .div_ceil(kernels.histogram_shape().tile())
                .min(most_sharers)
                .min(grid::most_direct(profile)),
            has_unordered_pass: has_unordered_pass.into(),
            has_direct_pass: has_direct_pass.into(),
            ..Default::default()
        };
        sorting.params.grid = grid.words;
        let [keys, values] =
            [sorting.keys, sorting.values].map(|it| PingPong::new(planner, it, params.dispatches));
        Self { kernels, params, grid, sorting, keys, values }
    }

    /// Returns the arguments of a dispatch that comes before the passes, and only reads the caller's keys.
    pub(crate) fn input_arguments(&self) -> Arguments {
        let keys = InOut { target: Range::NONE, ..self.sorting.keys };
        Sorting { keys, ..self.sorting }.arguments().with(&self.params)
    }

    /// Returns the arguments of the pass with the number `dispatch`.
    pub(crate) fn arguments(&self, dispatch: u32, runs_only_with_ties: bool) -> Arguments {
        let [keys, values] = [&self.keys, &self.values].map(|it| it.step(dispatch));
        let runs_only_with_ties = runs_only_with_ties.into();
        let params = OnesweepParams { dispatch, runs_only_with_ties, ..self.params };
        Sorting { keys, values, ..self.sorting }.arguments().with(&params)
    }

    /// Returns the arguments of the direct pass, which reads the input and writes where pass 1 does.
    fn direct_pass_arguments(&self) -> Arguments {
        let [keys, values] =
            [&self.keys, &self.values].map(|it| InOut { source: it.array.source, ..it.step(1) });
        let params = OnesweepParams { dispatch: 1, is_direct_pass: 1, ..self.params };
        Sorting { keys, values, ..self.sorting }.arguments().with(&params)
    }

    /// Returns the grid, the kernel and the arguments of every pass, in order. With `fewest_persistent`, the stable
    /// passes may take persistent workgroups, but at least that many.
    pub(crate) fn dispatches(
        &self,
        fewest_persistent: Option<u32>,
    ) -> Vec<(Grid, Variant, Arguments)> {
        let SortTuning { persistent_workgroups, sort, .. } = self.kernels.profile.tuning();
        let tuned =
            persistent_workgroups.div_ceil(self.kernels.tile.threads.div_ceil(sort.threads));
        let is_whole = self.sorting.elements.layout == Layout::Whole;
        let persistent = fewest_persistent
            .map(|fewest| fewest.max(tuned))
            .filter(|&workgroups| is_whole && tuned > 0 && workgroups < self.grid.most);
        let (grid, pass) =
            (persistent.map_or(self.grid, Grid::direct), self.kernels.pass(persistent.is_some()));
        let params = OnesweepParams { persistent_workgroups: grid.most, ..self.params };
        let (passes, mut dispatches) = (Self { params, ..*self }, Vec::new());
        for number in 0..self.params.dispatches {
            let is_unordered = number == 0 && self.params.has_unordered_pass != 0;
            if is_unordered {
                dispatches.push((
                    self.grid,
                    self.kernels.unordered_pass(),
                    self.arguments(number, false),
                ));
            }
            if number == 1 && self.params.has_direct_pass != 0 {
                dispatches.push((grid, pass.clone(), passes.direct_pass_arguments()));
            }
            // Only the GPU knows whether floats have ties, so they get both first passes, and one is idle.
            if !is_unordered || self.sorting.elements.is_numeric {
                dispatches.push((grid, pass.clone(), passes.arguments(number, is_unordered)));
            }
        }
        dispatches
    }
}

/// The two arrays between which the passes move the keys, or the values, so that the last pass writes the target.
#[derive(Clone, Copy)]
struct PingPong {
    array: InOut,
    scratch: Range,
    dispatches: u32,
}

impl PingPong {
    fn new(planner: &mut Planner<'_>, mut array: InOut, dispatches: u32) -> Self {
        let words = array.source.size().max(array.target.size()) / 4;
        let mut scratch_if =
            |is_needed| if is_needed && words > 0 { planner.scratch(words) } else { Range::NONE };
        // The keys of an argsort have no target. The last pass does not write them, but the one two before it does.
        if array.target == Range::NONE {
            array.target = scratch_if(dispatches > 2);
        }
        Self { array, scratch: scratch_if(dispatches > 1), dispatches }
    }

    /// Returns what the pass with the number `dispatch` reads and writes.
    fn step(&self, dispatch: u32) -> InOut {
        let target_of = |dispatch: u32| match (self.dispatches - dispatch) % 2 {
            0 => self.scratch,
            _ => self.array.target,
        };
        let source = dispatch.checked_sub(1).map_or(self.array.source, target_of);
        InOut { source, target: target_of(dispatch) }
    }
}
