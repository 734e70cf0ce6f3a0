//! The bucket routes that are chosen from a sample. Tests force them on short inputs, and the benchmark times them on
//! keys that they suit badly.

use upsweep_radix_sort::internal::SampledRoute;

use super::{argsort, distribution, floats, keys_only};
use crate::Depth::Smoke;
use crate::inputs::{random, words};
use crate::{Case, Setup, Size, Workload};

pub(super) fn cases() -> Vec<Case> {
    // The long bucket outgrows the tile of a bucket group on every device.
    let lumped = |size: Size| words(size.len, |index| with_a_long_bucket(index, 4));
    vec![
        forced("sort_by_top_bits", SampledRoute::TopBits, move |size| {
            keys_only(size, lumped(size))
        }),
        forced("argsort_by_top_bits", SampledRoute::TopBits, move |size| {
            argsort(size, lumped(size))
        }),
        forced("sort_by_cdf", SampledRoute::Cdf, floats::wide_pairs_of_every_kind),
        // A sample misses a bucket of this size about half of the time.
        distribution("long_bucket", |index| with_a_long_bucket(index, 1000)),
    ]
}

/// Returns a random key. One key in `rarity` has the same top 16 bits.
fn with_a_long_bucket(index: usize, rarity: u32) -> u32 {
    let key = random(0, index);
    if random(1, index).is_multiple_of(rarity) { 0x5555_0000 | (key & 0xffff) } else { key }
}

fn forced(name: &str, route: SampledRoute, workload: impl Fn(Size) -> Workload + 'static) -> Case {
    let on_route = move |size| {
        let workload = workload(size);
        let plan = Box::new(move |on: &Setup<'_>| {
            let (context, words) = (&route.forced_in(on.context), on.words.clone());
            (workload.plan)(&Setup { context, words, ..*on })
        });
        Workload { plan, ..workload }
    };
    Case::new(name, on_route).tested(Smoke).at(30_000)
}
