//! Subgroups that misbehave spoil the result, but nothing outside it.

use upsweep_radix_sort::Sorter;
use upsweep_testkit::{random_words, tuned};

#[test]
fn nothing_is_written_outside_the_operands() {
    let input = random_words(1, 20_001);
    for gpu in tuned().with_broken_subgroups() {
        let [keys, values] = [(); 2].map(|()| gpu.guarded(&input));
        let sorter = Sorter::<u32, u32>::new(&gpu.context).unwrap();
        let sort = sorter.pairs(keys.slice(), values.slice());
        let scratch = gpu.garbage(sort.scratch_size().unwrap());
        gpu.run(&sort.scratch(scratch.slice()).plan().unwrap());
        assert!(values.try_read().is_some() && scratch.try_read().is_some());
        assert!(!keys.read().is_sorted(), "the subgroups were not broken");
    }
}
