//! Sends short inputs down the routes that only millions of keys take, so that a quick check can run them.

use upsweep_kernels::Context;
use upsweep_kernels::internal::{profile_of, shape, with_tuning};

use crate::tuning::SortTuning;

/// The routes' numbers in `choice.wgsl`.
const BY_TOP_BITS: u32 = 1;
const BY_CURVE: u32 = 2;

/// A route that is chosen from a sample of the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampledRoute {
    /// Buckets by the keys' top bits, after a sample that is taken first.
    TopBits,
    /// Buckets by a curve through that sample.
    Curve,
    /// Buckets by the top bits of 32-bit integers, after a sample that is taken beside the histogram.
    LateSample,
}

impl SampledRoute {
    /// Whether long inputs can take this route on the device of `context`.
    pub fn is_open(self, context: &Context) -> bool {
        let tuning: SortTuning = profile_of(context).tuning();
        tuning.has_buckets && (self != Self::LateSample || tuning.top_bits_from < u32::MAX)
    }

    /// A context in which every whole input that outgrows a workgroup takes this route, whatever its keys.
    /// Where the route [is open](Self::is_open), the kernels are those of long inputs.
    pub fn forced_in(self, context: &Context) -> Context {
        let is_open = self.is_open(context);
        with_tuning(context, |tuning: &mut SortTuning| {
            let (sampled_from, forced_route) = match self {
                Self::TopBits => (0, BY_TOP_BITS),
                Self::Curve => (0, BY_CURVE),
                Self::LateSample => (u32::MAX, BY_TOP_BITS),
            };
            (tuning.sampled_from, tuning.wide_sampled_from) = (sampled_from, sampled_from);
            (tuning.forced_route, tuning.top_bits_from) = (forced_route, 0);
            (tuning.has_buckets, tuning.sort_narrow_up_to) = (true, 0);
            if !is_open {
                // Small tiles fit any device's workgroup memory, and FXC compiles them in seconds.
                let tile = shape(128, 2);
                [tuning.sort, tuning.sampled_keys, tuning.sampled_pairs] = [tile; 3];
                (tuning.sort_wide_from, tuning.window) = (u32::MAX, tuning.window_narrow);
                tuning.sample = shape(256, 2);
            }
        })
    }
}
