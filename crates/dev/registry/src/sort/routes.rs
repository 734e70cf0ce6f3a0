//! The routes that are chosen from a sample: forced on short inputs, and timed on keys that they suit badly.

use upsweep_radix_sort::internal::SampledRoute;

use super::{argsort, bare_keys, distribution, floats};
use crate::Depth::Tour;
use crate::inputs::{random, words};
use crate::{Case, Job, Setup, Size};

pub(super) fn cases() -> Vec<Case> {
    // The long bucket outgrows every device's window.
    let lumped = |size: Size| words(size.len, |index| with_a_long_bucket(index, 4));
    vec![
        forced("sort_by_top_bits", SampledRoute::TopBits, move |size| {
            bare_keys(size, lumped(size))
        }),
        forced("sort_by_curve", SampledRoute::Curve, floats::pairs_of_every_kind),
        forced("sort_by_late_sample", SampledRoute::LateSample, move |size| {
            argsort(size, lumped(size))
        }),
        // A sample misses a bucket of this size about half of the time.
        distribution("long_bucket", |index| with_a_long_bucket(index, 1000)),
    ]
}

/// Random keys, of which one in `rarity` has the same top 16 bits.
fn with_a_long_bucket(index: usize, rarity: u32) -> u32 {
    let key = random(0, index);
    if random(1, index).is_multiple_of(rarity) { 0x5555_0000 | (key & 0xffff) } else { key }
}

fn forced(name: &str, route: SampledRoute, job: impl Fn(Size) -> Job + 'static) -> Case {
    let on_route = move |size| {
        let job = job(size);
        let plan = Box::new(move |on: &Setup<'_>| {
            let (context, words) = (&route.forced_in(on.context), on.words.clone());
            (job.plan)(&Setup { context, words, ..*on })
        });
        Job { plan, ..job }
    };
    Case::new(name, on_route).tested(Tour).at(30_000)
}
