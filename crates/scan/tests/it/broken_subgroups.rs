//! Tests that faulty subgroup operations may spoil a result, but never cause a write outside the operands.

use upsweep_scan::{Compactor, Op, Scanner};
use upsweep_testkit::tuned;

#[test]
fn nothing_is_written_outside_the_operands() {
    let ones = vec![1u32; 20_001];
    for gpu in tuned().with_broken_subgroups() {
        let [input, flags, sums, kept] = [(); 4].map(|()| gpu.guarded(&ones));
        let count = gpu.guarded(&[0u32]);
        let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap();
        gpu.run(&scanner.inclusive(input.slice()).output(sums.slice()).plan().unwrap());
        assert!(!sums.read().into_iter().eq(1..=20_001), "the subgroups were not broken");

        let compactor = Compactor::<u32>::new(&gpu.context).unwrap();
        let select = compactor.select(input.slice(), flags.slice(), kept.slice(), count.slice());
        gpu.run(&select.plan().unwrap());
        let by_key = scanner.reduce(input.slice(), sums.slice()).by_key::<u32>(
            flags.slice(),
            kept.slice(),
            count.slice(),
        );
        gpu.run(&by_key.plan().unwrap());
        assert!([kept, sums, count].iter().all(|it| it.try_read().is_some()));
    }
}
