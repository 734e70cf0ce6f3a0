//! The bucket routes that are chosen from a sample, for long whole inputs: by top bits and, for keys of two words, by
//! CDF.

use upsweep_kernels::Error;
use upsweep_kernels::internal::shaders::radix_sort::buckets as wgsl;
use upsweep_kernels::internal::shaders::radix_sort::onesweep::sort_buckets;
use upsweep_kernels::internal::{Job, Planner, Profile, Range, Shape, Variant, random_word};

use super::{
    BucketKernels, BucketParams, BucketTuning, CDF_INTERVAL_BITS, CUTS_PER_WORKGROUP,
    are_buckets_in_target, group_shapes, has_buckets, memory, widest_that_pays,
};
use crate::elements::{Elements, Layout, Sorting};
use crate::grid::{self, Grid};
use crate::local;
use crate::onesweep::{Passes, RADIX};
use crate::tuning::SortTuning;

/// The number of workgroups for the long groups. It fills a large GPU, and costs little when there are none.
const LONG_GROUP_WORKGROUPS: u32 = 128;
/// The size of `UpsChoice` with keys of two words: 8 single words, a range of 5, and the CDF's pieces.
const CHOICE_WORDS: u64 = 13 + (1 << CDF_INTERVAL_BITS);

impl<'a> BucketKernels<'a> {
    /// Describes the kernels that sort `len` elements by the sampled routes.
    pub(crate) fn sampled(elements: Elements, len: u32, profile: &'a Profile) -> Self {
        let usual = (!elements.has_values()).then(|| profile.tuning::<BucketTuning>().sampled_keys);
        Self::new(elements, sort_buckets::SAMPLED, usual, len, profile)
    }

    pub(crate) fn histogram_and_sampler(self) -> Variant {
        let sample_len = self.onesweep.profile.tuning::<BucketTuning>().sample_len;
        self.extend(self.onesweep.histogram())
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

/// Returns the fewest keys for which these routes pay, or nothing if such keys never take them. The sort compares
/// `bits` bits of each key.
pub(crate) fn sampled_from(
    key_words: u32,
    is_float: bool,
    bits: u32,
    profile: &Profile,
) -> Option<u32> {
    let tuning: BucketTuning = profile.tuning();
    let fewest = if bits <= u32::BITS { tuning.sampled_from } else { tuning.wide_sampled_from };
    // The top bits of an `f32` are its exponent, which is never spread evenly, and its keys have no CDF.
    (has_buckets(bits, profile) && (key_words == 2 || !is_float)).then_some(fewest)
}

/// A sort of a whole input that may take the sampled routes.
pub(crate) struct SampledSort {
    sorting: Sorting,
    /// The tile of a bucket group.
    group: Shape,
    /// The part of that tile which is kept free for one more bucket.
    slack: u32,
    /// The fewest live elements for which the routes pay.
    fewest: u32,
}

impl SampledSort {
    /// Returns nothing if the routes cannot pay for this sort.
    pub(crate) fn of(sorting: Sorting, profile: &Profile) -> Option<Self> {
        let (elements, len) = (sorting.elements, sorting.capacity());
        let fewest =
            sampled_from(elements.key_words, elements.is_float, sorting.key_params.bits, profile)
                .filter(|&fewest| elements.layout == Layout::Whole && len >= fewest)?;
        // Even buckets are up to about an eighth longer than their mean. The narrowest tile never pays here.
        let (shapes, longest) = (group_shapes(elements, profile), len / RADIX / RADIX * 9 / 8);
        let group =
            if longest <= shapes[1].tile() / 4 { shapes[1] } else { widest_that_pays(&shapes) };
        let slack = longest.max(group.tile() / 8);
        (slack <= group.tile() / 2).then_some(Self { sorting, group, slack, fewest })
    }
}

impl Job for SampledSort {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { sorting, group, slack, fewest } = self;
        let sorting = local::take_few_live(planner, sorting)?;
        let (len, has_cdf) = (sorting.capacity(), sorting.elements.key_words == 2);
        let kernels = BucketKernels::sampled(sorting.elements, len, planner.profile());
        let onesweep = kernels.passes_over(sorting);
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
        planner.dispatch(kernels.histogram_and_sampler(), sharers_and_sampler, input.clone())?;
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
