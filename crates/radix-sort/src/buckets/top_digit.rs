//! The bucket route by the top digit, for whole inputs of up to a few million keys.

use upsweep_kernels::Error;
use upsweep_kernels::internal::shaders::radix_sort::onesweep::sort_buckets;
use upsweep_kernels::internal::{Job, Planner, Profile, Shape};

use super::{
    BucketKernels, BucketParams, BucketTuning, are_buckets_in_target, group_shapes, has_buckets,
    memory, widest_that_pays,
};
use crate::elements::{Elements, Layout, Sorting};
use crate::grid::{self, Grid};
use crate::onesweep::{self, Passes, RADIX};
use crate::tuning::SortTuning;

impl<'a> BucketKernels<'a> {
    /// Describes the kernels that sort `len` elements by the top digit.
    pub(crate) fn top_digit(elements: Elements, len: u32, profile: &'a Profile) -> Self {
        let usual = profile.tuning::<BucketTuning>().top_digit_sort;
        Self::new(elements, sort_buckets::TOP_DIGIT, Some(usual), len, profile)
    }
}

/// A sort of a whole input that may take the route by the top digit.
pub(crate) struct TopDigitSort {
    sorting: Sorting,
    /// The tile of a bucket group.
    group: Shape,
}

impl TopDigitSort {
    /// Returns nothing if the route cannot pay for this sort.
    pub(crate) fn of(sorting: Sorting, profile: &Profile) -> Option<Self> {
        let (elements, len) = (sorting.elements, sorting.capacity());
        // This route launches a workgroup for every tile and every value, however few keys are live.
        let may_waste = sorting.params.count.is_on_gpu() && grid::most_direct(profile) < RADIX;
        if !has_buckets(sorting.key_params.bits, profile)
            || elements.layout != Layout::Whole
            || len < profile.tuning::<BucketTuning>().top_digit_from
            || may_waste
        {
            return None;
        }
        // A group must hold one value of the top digit among even keys, and should hold one among uneven keys.
        let (shapes, mean) = (group_shapes(elements, profile), len / RADIX);
        let (for_even_keys, for_uneven_keys) = (mean * 9 / 8, mean * 5 / 2);
        let room = for_uneven_keys.min(widest_that_pays(&shapes).tile()).max(for_even_keys);
        let group = shapes.into_iter().find(|it| it.tile() >= room)?;
        Some(Self { sorting, group })
    }
}

impl Job for TopDigitSort {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { sorting, group } = self;
        let kernels =
            BucketKernels::top_digit(sorting.elements, sorting.capacity(), planner.profile());
        let onesweep = kernels.passes_over(sorting);
        // The extra workgroup finds the cuts. Inputs this short gain nothing from an indirect dispatch.
        let grid = Grid::direct(onesweep.tiles + 1);
        // The state has a row of totals for each digit.
        let memory = memory(planner, &onesweep, onesweep::digits(&sorting), RADIX);
        let most_sharers = planner.profile().tuning::<SortTuning>().histogram_workgroups;
        let passes = Passes::new(planner, onesweep, grid, memory, most_sharers);
        let params = BucketParams { group_tile: group.tile(), ..Default::default() };

        let sharers = passes.params.histogram_workgroups;
        planner.dispatch(
            kernels.extend(passes.kernels.histogram()),
            sharers,
            passes.input_arguments().with(&params),
        )?;
        for (grid, variant, arguments) in passes.dispatches(None) {
            grid.dispatch(planner, kernels.extend(variant), arguments.with(&params))?;
        }
        let last = passes.params.dispatches - 1;
        let sort_group = kernels.sort_group(group, are_buckets_in_target(&passes, 1));
        planner.dispatch(sort_group, RADIX, passes.arguments(last, false).with(&params))
    }
}
