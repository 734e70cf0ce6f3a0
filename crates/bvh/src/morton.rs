//! Orders primitives or queries along the Morton curve. `shaders/bvh/morton.wgsl` explains the keys.

use upsweep_kernels::internal::shaders::bvh as wgsl;
use upsweep_kernels::internal::{Arguments, Counted, Job, Planner, Profile, Range, Variant};
use upsweep_kernels::{Error, params};
use upsweep_radix_sort::internal::{InOut, Order, SortJob};

use crate::primitives::SourceParams;
use crate::tuning::BvhTuning;

const THREADS: u32 = 256;

params! {
    struct MortonParams {
        count: Counted,
        /// The number of threads in the dispatch.
        threads: u32,
        extent: Range,
        curve: Range,
        keys: Range,
        valid: Range,
        left_out: Range,
    }
}

/// Returns the three kernels, in the order in which they run.
pub(crate) fn variants(profile: &Profile) -> Vec<Variant> {
    // These kernels are safe without wgpu's checks. Their loops run up to the count or to a constant, and they divide
    // integers only by constants or by at least 1. `ups_bvh_corners` compares a primitive and its indices with the
    // lengths that the planner has checked. A rank counts fewer than all the threads, and a bucket is a sum of distinct
    // bits below 256.
    let variant = |entry| {
        let variant = Variant::new(wgsl::MORTON, entry).constant("UPS_THREADS", THREADS);
        variant.params::<SourceParams>().params::<MortonParams>().unchecked(profile)
    };
    ["ups_bvh_find_extent", "ups_bvh_find_splitters", "ups_bvh_write_keys"].map(variant).into()
}

/// Writes the indices of the live primitives in Morton order, with those that are not valid at the end.
pub(crate) struct MortonOrder {
    pub(crate) source: SourceParams,
    pub(crate) count: Counted,
    pub(crate) order: Range,
    /// Receives the number of valid primitives, unless it is [`Range::NONE`].
    pub(crate) valid: Range,
    /// Receives the number of the others, unless it is [`Range::NONE`].
    pub(crate) left_out: Range,
}

impl Job for MortonOrder {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { source, count, order, valid, left_out } = self;
        let tuning: BvhTuning = planner.profile().tuning();
        let workgroups = count.limit.div_ceil(THREADS).min(tuning.morton_workgroups);
        let (extent, curve) = (planner.private(7), planner.private(4 * u64::from(THREADS + 2)));
        let (keys, threads) = (planner.scratch(count.limit.into()), workgroups * THREADS);
        let params = MortonParams { count, threads, extent, curve, keys, valid, left_out };
        for (variant, grid) in
            variants(planner.profile()).into_iter().zip([workgroups, 1, workgroups])
        {
            planner.dispatch(variant, grid, Arguments::from(&source).with(&params))?;
        }
        // Sorting the keys in place saves the argsort a second copy of them.
        let sort = SortJob::new(Order::of::<u32>(), count, InOut { source: keys, target: keys });
        let values = InOut { source: Range::NONE, target: order };
        planner.run(SortJob { values, value_words: 1, ..sort })
    }
}
