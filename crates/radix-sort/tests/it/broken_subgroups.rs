//! Subgroups that misbehave spoil the result, but nothing outside it.

use upsweep_radix_sort::Sorter;
use upsweep_radix_sort::internal::SortTuning;
use upsweep_testkit::{random_words, run_on_garbage, tuned};

use crate::buckets::{Route, on_route};

#[test]
fn nothing_is_written_outside_the_operands() {
    let input = random_words(1, 20_001);
    for gpu in tuned().with_broken_subgroups() {
        // Not every test driver allows more threads than this.
        let gpu = gpu.with_tuning(|tuning: &mut SortTuning| {
            (tuning.histogram.threads, tuning.unordered_pass_threads) = (256, 256);
        });
        let [keys, values] = [(); 2].map(|()| gpu.guarded(&input));
        let sorter = Sorter::<u32, u32>::new(&gpu.context).unwrap();
        let sort = sorter.pairs(keys.slice(), values.slice());
        run_on_garbage!(gpu, sort).unwrap();
        assert!(values.try_read().is_some());
        assert!(!keys.read().is_sorted(), "the subgroups were not broken");

        // The bins of keys that are sorted by all their bits are ordered by swaps, and the others by ranks.
        for (route, bits) in
            [(Route::TopDigit, 0..32), (Route::TopBits, 0..32), (Route::TopBits, 1..32)]
        {
            let (gpu, keys) = (on_route(&gpu, route), gpu.guarded(&input[..3001]));
            let sorter = Sorter::<u32>::new(&gpu.context).unwrap();
            run_on_garbage!(gpu, sorter.keys(keys.slice()).bits(bits)).unwrap();
            assert!(!keys.read().is_sorted(), "the subgroups were not broken");
        }
        // The CDF is fitted with a scan, so here its pieces are garbage.
        let (gpu, keys) = (
            on_route(&gpu, Route::Cdf),
            gpu.guarded::<u64>(&bytemuck::pod_collect_to_vec(&input[..3002])),
        );
        let sorter = Sorter::<u64>::new(&gpu.context).unwrap();
        run_on_garbage!(gpu, sorter.keys(keys.slice())).unwrap();
        assert!(!keys.read().is_sorted(), "the subgroups were not broken");
    }
}
