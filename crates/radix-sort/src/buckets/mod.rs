//! The bucket routes of a whole input: one or two passes of Onesweep sort the keys into buckets, and each workgroup
//! then finishes a group of buckets. `shaders/radix_sort/buckets/groups.wgsl` introduces them.
//!
//! Planning decides which routes a plan offers, from its capacity and its type of key. In every run the GPU then
//! chooses between those and a pass for every digit, so a plan holds the dispatches of plain Onesweep as well.

mod forced;
mod tuning;

pub use forced::SampledRoute;
pub use tuning::BucketTuning;
use upsweep_kernels::internal::shaders::radix_sort::buckets::{self as wgsl, order_in_bins};
use upsweep_kernels::internal::shaders::radix_sort::onesweep::sort_buckets;
use upsweep_kernels::internal::{Job, Planner, Profile, Range, Shape, Variant, random_word};
use upsweep_kernels::{Error, params};

use crate::elements::{Elements, Layout, Sorting};
use crate::grid::{self, Grid};
use crate::onesweep::{self, Kernels, Onesweep, Passes, RADIX};
use crate::tuning::SortTuning;

/// Keys with fewer digits are sorted as fast by a pass for each.
const FEWEST_DIGITS: u32 = 4;
/// The number of workgroups for the long groups. It fills a large GPU, and costs little when there are none.
const LONG_GROUP_WORKGROUPS: u32 = 128;
/// The number of cuts that one workgroup of an idle pass finds.
const CUTS_PER_WORKGROUP: u32 = 64;
/// The CDF has two to this power of intervals.
const CDF_INTERVAL_BITS: u32 = 9;
/// The size of `UpsChoice` with keys of two words: 8 single words, a range of 5, and the CDF's pieces.
const CHOICE_WORDS: u64 = 13 + (1 << CDF_INTERVAL_BITS);

params! {
    struct BucketParams {
        /// The most elements that `sort_group.wgsl` takes as one group.
        group_tile: u32,
        /// The buffer that `choice.wgsl` describes. The route by the top digit needs none of the fields from here on.
        choice: Range,
        /// The fewest live elements for which the sampler considers buckets. It is at least 1.
        fewest_for_buckets: u32,
        /// The longest bucket with which a group is sure to fit its tile, by top bits and by CDF.
        slack: u32,
        cdf_slack: u32,
        /// The seed of the first run's sample.
        sample_seed: u32,
        /// Zero, or the route to take whatever the sample says.
        forced_route: u32,
        quantile_workgroups: u32,
        long_group_workgroups: u32,
    }
}

/// The bucket routes that a plan offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Routes {
    /// The route by the top digit.
    TopDigit,
    /// The route by top bits and, for keys of two words, the route by CDF.
    Sampled,
}

/// Describes the kernels of the bucket routes, for planning and for validation alike.
#[derive(Clone, Copy)]
pub(crate) struct BucketKernels<'a> {
    pub(crate) onesweep: Kernels<'a>,
    pub(crate) routes: Routes,
}

impl<'a> BucketKernels<'a> {
    /// Chooses the tile of the passes for `len` elements.
    pub(crate) fn new(elements: Elements, routes: Routes, len: u32, profile: &'a Profile) -> Self {
        let (sort, buckets) = (profile.tuning::<SortTuning>(), profile.tuning::<BucketTuning>());
        let is_wide = len >= sort.sort_wide_from && elements.has_values();
        let tile = match routes {
            _ if len <= sort.sort_narrow_up_to || is_wide => onesweep::tile(elements, len, profile),
            Routes::TopDigit => elements.scaled(buckets.top_digit_sort),
            Routes::Sampled if !elements.has_values() => elements.scaled(buckets.sampled_keys),
            Routes::Sampled => onesweep::tile(elements, len, profile),
        };
        Self { onesweep: Kernels { elements, tile, profile }, routes }
    }

    /// Adds the routes' hooks and parameters to a variant of Onesweep's.
    pub(crate) fn extend(self, variant: Variant) -> Variant {
        let variant = variant.params::<BucketParams>();
        match self.routes {
            Routes::TopDigit => variant.choose(sort_buckets::TOP_DIGIT),
            Routes::Sampled => variant
                .choose(sort_buckets::SAMPLED)
                .constant("UPS_CDF_INTERVAL_BITS", CDF_INTERVAL_BITS)
                .constant("UPS_CUTS_PER_WORKGROUP", CUTS_PER_WORKGROUP),
        }
    }

    /// Returns Onesweep's histogram, which on the sampled routes includes the sampler.
    pub(crate) fn histogram(self) -> Variant {
        let variant = self.extend(self.onesweep.histogram());
        if self.routes == Routes::TopDigit {
            return variant;
        }
        let sample_len = self.onesweep.profile.tuning::<BucketTuning>().sample_len;
        variant
            .constant(
                "UPS_SAMPLE_ITEMS",
                sample_len.div_ceil(self.onesweep.histogram_shape().threads),
            )
            .widen(vec!["ups_choice".into()])
    }

    pub(crate) fn count_quantiles(self) -> Variant {
        let shape = self.onesweep.histogram_shape();
        self.extend(self.onesweep.variant(wgsl::COUNT_QUANTILES, "ups_count_quantiles", shape))
    }

    /// Returns the kernel that sorts groups in tiles of `shape`. With `is_in_place` the buckets lie in the target.
    pub(crate) fn sort_group(self, shape: Shape, is_in_place: bool) -> Variant {
        let mut kernels = self.onesweep;
        // The route by the top digit is taken only for keys without ties, which both orders of floats sort alike.
        kernels.elements.is_numeric &= self.routes != Routes::TopDigit;
        let Elements { is_keys_only, key_words, value_words, .. } = kernels.elements;
        let can_swap = is_keys_only && key_words == 1;
        self.extend(kernels.variant(wgsl::SORT_GROUP, "ups_sort_group", shape))
            .choose(if can_swap { order_in_bins::SWAPS } else { order_in_bins::RANKS })
            .constant("UPS_BIN_BITS", shape.tile().next_power_of_two().ilog2())
            .specialize("UPS_PAYLOAD_WORDS", value_words)
            .specialize("UPS_IS_IN_PLACE", is_in_place)
    }

    pub(crate) fn sort_long_groups(self, is_in_place: bool) -> Variant {
        let BucketTuning { long_group: chunk, long_group_bits, .. } =
            self.onesweep.profile.tuning();
        let variant = self.onesweep.variant(wgsl::SORT_LONG_GROUP, "ups_sort_long_groups", chunk);
        self.extend(self.onesweep.with_ranking(variant))
            .constant("UPS_CHUNK_BITS", long_group_bits.min(chunk.threads.ilog2()))
            .specialize("UPS_PAYLOAD_WORDS", self.onesweep.elements.value_words)
            .specialize("UPS_IS_IN_PLACE", is_in_place)
    }
}

/// Returns the tiles that a bucket group may have, the smallest first. There are at least two.
pub(crate) fn group_shapes(elements: Elements, profile: &Profile) -> Vec<Shape> {
    let BucketTuning { group_narrow, group, group_doublings, .. } = profile.tuning();
    let wider =
        (0..=group_doublings).map(|times| Shape { threads: group.threads << times, ..group });
    [group_narrow].into_iter().chain(wider).map(|shape| elements.scaled(shape)).collect()
}

/// A sort of a whole input that may take bucket routes.
pub(crate) struct BucketSort {
    sorting: Sorting,
    routes: Routes,
    /// The tile of a bucket group.
    group: Shape,
    /// On the sampled routes, the part of that tile which is kept free for one more bucket.
    slack: u32,
    /// The fewest live elements for which the routes pay.
    fewest: u32,
}

impl BucketSort {
    /// Returns nothing if no bucket route can pay for this sort.
    pub(crate) fn of(sorting: Sorting, profile: &Profile) -> Option<Self> {
        let (elements, len, digits) =
            (sorting.elements, sorting.capacity(), onesweep::digits(&sorting));
        let tuning: BucketTuning = profile.tuning();
        if !tuning.has_buckets || elements.layout != Layout::Whole || digits < FEWEST_DIGITS {
            return None;
        }
        let shapes = group_shapes(elements, profile);
        // A tile that is wider than this leaves the device too few workgroups, unless nothing less will do.
        let widest_that_pays = *shapes.get(2).unwrap_or(&shapes[1]);

        // The top bits of an `f32` are its exponent, which is never spread evenly, and its keys have no CDF.
        let may_be_sampled = elements.key_words == 2 || !elements.is_float;
        let fewest =
            if digits == FEWEST_DIGITS { tuning.sampled_from } else { tuning.wide_sampled_from };
        if may_be_sampled && len >= fewest {
            // Even buckets are up to about an eighth longer than their mean. The narrowest tile never pays here.
            let longest = len / RADIX / RADIX * 9 / 8;
            let group = if longest <= shapes[1].tile() / 4 { shapes[1] } else { widest_that_pays };
            let slack = longest.max(group.tile() / 8);
            let routes = Routes::Sampled;
            return (slack <= group.tile() / 2).then_some(Self {
                sorting,
                routes,
                group,
                slack,
                fewest,
            });
        }

        // This route launches a workgroup for every tile and every value, however few keys are live.
        if sorting.params.count.is_on_gpu() && grid::most_direct(profile) < RADIX {
            return None;
        }
        // A group must hold one value of the top digit among even keys, and should hold one among uneven keys.
        let mean = len / RADIX;
        let (for_even_keys, for_uneven_keys) = (mean * 9 / 8, mean * 5 / 2);
        let room = for_uneven_keys.min(widest_that_pays.tile()).max(for_even_keys);
        let group = shapes.into_iter().find(|it| it.tile() >= room)?;
        let (routes, fewest) = (Routes::TopDigit, tuning.top_digit_from);
        (len >= fewest).then_some(Self { sorting, routes, group, slack: 0, fewest })
    }

    fn lay_out_top_digit(self, planner: &mut Planner<'_>, onesweep: Onesweep) -> Result<(), Error> {
        // The extra workgroup finds the cuts. Inputs this short gain nothing from an indirect dispatch.
        let grid = Grid::direct(onesweep.tiles + 1);
        // The state has a row of totals for each digit.
        let memory = memory(planner, &onesweep, onesweep::digits(&self.sorting), RADIX);
        let most_sharers = planner.profile().tuning::<SortTuning>().histogram_workgroups;
        let passes = Passes::new(planner, onesweep, grid, memory, most_sharers);
        let kernels = BucketKernels { onesweep: passes.kernels, routes: self.routes };
        let params = BucketParams { group_tile: self.group.tile(), ..Default::default() };

        let sharers = passes.params.histogram_workgroups;
        planner.dispatch(kernels.histogram(), sharers, passes.input_arguments().with(&params))?;
        for (grid, variant, arguments) in passes.dispatches(None) {
            grid.dispatch(planner, kernels.extend(variant), arguments.with(&params))?;
        }
        let last = passes.params.dispatches - 1;
        let sort_group = kernels.sort_group(self.group, are_buckets_in_target(&passes, 1));
        planner.dispatch(sort_group, RADIX, passes.arguments(last, false).with(&params))
    }

    fn lay_out_sampled(self, planner: &mut Planner<'_>, onesweep: Onesweep) -> Result<(), Error> {
        let Self { sorting, routes, group, slack, fewest } = self;
        let (len, has_cdf) = (sorting.capacity(), sorting.elements.key_words == 2);
        let tuning: BucketTuning = planner.profile().tuning();
        let cdf_slack = if has_cdf { (2 * slack).min(group.tile() / 2) } else { slack };
        let groups = len.div_ceil(group.tile() - cdf_slack);
        debug_assert!(onesweep.tile.tile() <= CUTS_PER_WORKGROUP * (group.tile() - cdf_slack));

        // The idle workgroups of these passes draw no ticket, so twice as many as usual are worth launching.
        let may_be_fewer =
            sorting.params.count.is_on_gpu() && Grid::pays_indirectly(planner, onesweep.tiles / 2);
        let grid = Grid::new(planner, onesweep.tiles, may_be_fewer);
        // The state has a row for each of the two digits of a quantile.
        let memory = memory(planner, &onesweep, if has_cdf { 2 } else { 0 }, groups);
        let passes =
            Passes::new(planner, onesweep, grid, memory, tuning.sampled_histogram_workgroups);
        let kernels = BucketKernels { onesweep: passes.kernels, routes };
        let shares = len.div_ceil(passes.kernels.histogram_shape().tile());
        let most_direct = grid::most_direct(planner.profile());
        let params = BucketParams {
            group_tile: group.tile(),
            choice: planner.private(CHOICE_WORDS),
            fewest_for_buckets: fewest.max(1),
            slack,
            cdf_slack,
            sample_seed: if tuning.sample_seed == 0 { random_word() } else { tuning.sample_seed },
            forced_route: tuning.forced_route,
            quantile_workgroups: shares
                .min(planner.profile().tuning::<SortTuning>().histogram_workgroups)
                .min(most_direct),
            long_group_workgroups: groups.min(LONG_GROUP_WORKGROUPS).min(most_direct),
        };

        let input = passes.input_arguments().with(&params);
        let sharers_and_sampler = passes.params.histogram_workgroups + 1;
        planner.dispatch(kernels.histogram(), sharers_and_sampler, input.clone())?;
        if has_cdf {
            planner.dispatch(kernels.count_quantiles(), params.quantile_workgroups, input)?;
        }
        for (grid, variant, arguments) in
            passes.dispatches(Some(groups.div_ceil(CUTS_PER_WORKGROUP)))
        {
            grid.dispatch(planner, kernels.extend(variant), arguments.with(&params))?;
        }

        let last = passes.arguments(passes.params.dispatches - 1, false).with(&params);
        let is_in_place = are_buckets_in_target(&passes, 2);
        // The sampler writes the grid of the groups at the start of its choice.
        let is_indirect = grid.is_indirect() && Grid::pays_indirectly(planner, groups);
        let words = if is_indirect { params.choice.part(0, 12) } else { Range::NONE };
        Grid { most: groups, words }.dispatch(
            planner,
            kernels.sort_group(group, is_in_place),
            last.clone(),
        )?;
        planner.dispatch(kernels.sort_long_groups(is_in_place), params.long_group_workgroups, last)
    }
}

impl Job for BucketSort {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (sorting, len) = (self.sorting, self.sorting.capacity());
        let tile =
            BucketKernels::new(sorting.elements, self.routes, len, planner.profile()).onesweep.tile;
        let onesweep = Onesweep { sorting, tile, segments: 1, tiles: len.div_ceil(tile.tile()) };
        match self.routes {
            Routes::TopDigit => self.lay_out_top_digit(planner, onesweep),
            Routes::Sampled => self.lay_out_sampled(planner, onesweep),
        }
    }
}

/// Returns Onesweep's state with `more_rows`, and its statuses followed by the cuts of `groups` bucket groups.
///
/// The state is the plan's own memory rather than scratch, because `sort_group.wgsl` clears it for the next run.
fn memory(
    planner: &mut Planner<'_>,
    onesweep: &Onesweep,
    more_rows: u32,
    groups: u32,
) -> [Range; 2] {
    let state = planner.private(onesweep.state_words(more_rows));
    [state, planner.scratch(onesweep.status_words() + u64::from(groups) + 2)]
}

/// The kernels after the passes take the last pass's arrays, and so go from the scratch to the target. This function
/// returns whether the first `bucket_passes` have left the buckets in the target instead.
fn are_buckets_in_target(passes: &Passes<'_>, bucket_passes: u32) -> bool {
    (passes.params.dispatches - bucket_passes).is_multiple_of(2)
}
