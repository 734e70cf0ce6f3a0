//! The bucket routes of a whole input: one or two passes of Onesweep sort the keys into buckets, and each workgroup
//! then finishes a group of buckets. `shaders/radix_sort/buckets/groups.wgsl` introduces them.
//!
//! Planning decides which routes a plan offers, from its capacity and its type of key. In every run the GPU then
//! chooses between those and a pass for every digit, so a plan holds the dispatches of plain Onesweep as well.

mod forced;
mod sampled;
mod top_digit;
mod tuning;

pub use forced::SampledRoute;
pub(crate) use sampled::{SampledSort, sampled_from};
pub(crate) use top_digit::TopDigitSort;
pub use tuning::BucketTuning;
use upsweep_kernels::internal::shaders::Choice;
use upsweep_kernels::internal::shaders::radix_sort::buckets::{self as wgsl, order_in_bins};
use upsweep_kernels::internal::shaders::radix_sort::onesweep::sort_buckets;
use upsweep_kernels::internal::{Planner, Profile, Range, Shape, Variant};
use upsweep_kernels::params;

use crate::elements::{Elements, Sorting};
use crate::onesweep::{self, Kernels, Onesweep, Passes};
use crate::tuning::SortTuning;

/// Keys with no more bits than this are sorted as fast by a pass for each digit.
const BITS_LEFT_TO_DIGITS: u32 = 24;
/// The number of cuts that one workgroup of an idle pass finds.
const CUTS_PER_WORKGROUP: u32 = 64;
/// The CDF has two to this power of intervals.
const CDF_INTERVAL_BITS: u32 = 9;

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

/// Describes the kernels of the bucket routes, for planning and for validation alike.
#[derive(Clone, Copy)]
pub(crate) struct BucketKernels<'a> {
    pub(crate) onesweep: Kernels<'a>,
    /// The alternative of `sort_buckets` for the routes that the plan offers.
    routes: Choice,
}

impl<'a> BucketKernels<'a> {
    /// Describes the kernels for `len` elements. The passes take the `usual` tile, if there is one and the length does
    /// not call for Onesweep's narrow or wide one.
    fn new(
        elements: Elements,
        routes: Choice,
        usual: Option<Shape>,
        len: u32,
        profile: &'a Profile,
    ) -> Self {
        let sort: SortTuning = profile.tuning();
        let is_wide = len >= sort.sort_wide_from && elements.has_values();
        let tile = match usual {
            Some(usual) if len > sort.sort_narrow_up_to && !is_wide => elements.scaled(usual),
            _ => onesweep::tile(elements, len, profile),
        };
        Self { onesweep: Kernels { elements, tile, profile }, routes }
    }

    /// Returns the passes that these kernels make over a whole input.
    fn passes_over(self, sorting: Sorting) -> Onesweep {
        let tile = self.onesweep.tile;
        Onesweep { sorting, tile, segments: 1, tiles: sorting.capacity().div_ceil(tile.tile()) }
    }

    /// Adds the routes' hooks and parameters to a variant of Onesweep's.
    pub(crate) fn extend(self, variant: Variant) -> Variant {
        variant
            .params::<BucketParams>()
            .choose(self.routes)
            .constant("UPS_CDF_INTERVAL_BITS", CDF_INTERVAL_BITS)
            .constant("UPS_CUTS_PER_WORKGROUP", CUTS_PER_WORKGROUP)
    }

    /// Returns the kernel that sorts groups in tiles of `shape`. With `is_in_place` the buckets lie in the target.
    pub(crate) fn sort_group(self, shape: Shape, is_in_place: bool) -> Variant {
        let mut kernels = self.onesweep;
        // The route by the top digit is taken only for keys without ties, which both orders of floats sort alike.
        kernels.elements.is_numeric &= self.routes != sort_buckets::TOP_DIGIT;
        let Elements { is_keys_only, key_words, value_words, .. } = kernels.elements;
        let can_swap = is_keys_only && key_words == 1;
        self.extend(kernels.variant(wgsl::SORT_GROUP, "ups_sort_group", shape))
            .choose(if can_swap { order_in_bins::SWAPS } else { order_in_bins::RANKS })
            .constant("UPS_BIN_BITS", shape.tile().next_power_of_two().ilog2())
            .specialize("UPS_PAYLOAD_WORDS", value_words)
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

/// Returns the widest of the `group_shapes` that pays. A wider one leaves the device too few workgroups.
fn widest_that_pays(shapes: &[Shape]) -> Shape {
    *shapes.get(2).unwrap_or(&shapes[1])
}

/// Whether keys of `bits` bits may take any bucket route.
fn has_buckets(bits: u32, profile: &Profile) -> bool {
    profile.tuning::<BucketTuning>().has_buckets && bits > BITS_LEFT_TO_DIGITS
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
