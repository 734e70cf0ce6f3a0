//! Sends short inputs down the routes that only millions of keys take, so that a quick check can run their kernels.

use upsweep_kernels::Context;
use upsweep_kernels::internal::{profile_of, shape, with_tuning};

use super::tuning::BucketTuning;
use crate::tuning::SortTuning;

/// A bucket route that is chosen from a sample of the keys. The values are those of `choice.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampledRoute {
    /// The route by top bits, for any keys but `f32`.
    TopBits = 1,
    /// The route by CDF, for keys of 64 bits.
    Cdf = 2,
}

impl SampledRoute {
    /// Whether long inputs can take the sampled routes on the device of `context`.
    pub fn are_offered(context: &Context) -> bool {
        profile_of(context).tuning::<BucketTuning>().has_buckets
    }

    /// Returns a context in which every whole input of a suitable type takes this route, whatever its keys are, once it
    /// outgrows a workgroup. Where the routes [are offered](Self::are_offered), the kernels are those of long inputs.
    pub fn forced_in(self, context: &Context) -> Context {
        // Elsewhere the tiles are tiny, since those fit any device's workgroup memory and FXC compiles them in seconds.
        let tiny = (!Self::are_offered(context)).then_some(shape(128, 2));
        let context = with_tuning(context, |tuning: &mut SortTuning| {
            tuning.sort_narrow_up_to = 0;
            if let Some(tile) = tiny {
                (tuning.sort, tuning.numeric_pairs, tuning.sort_wide_from) = (tile, tile, u32::MAX);
            }
        });
        with_tuning(&context, |tuning: &mut BucketTuning| {
            (tuning.has_buckets, tuning.forced_route) = (true, self as u32);
            (tuning.sampled_from, tuning.wide_sampled_from) = (0, 0);
            if let Some(tile) = tiny {
                (tuning.sampled_keys, tuning.group, tuning.sample_len) =
                    (tile, tuning.group_narrow, 512);
            }
        })
    }
}
