//! Sharing encoders and buffers, and wrong arguments.

use upsweep_radix_sort::{Count, Error, Slice, Sort, Sorter, blocking};
use upsweep_testkit::{assert_same, both_paths, portable, random_words};

use crate::reference::with_small_tiles;

#[test]
fn plans_with_different_counts_share_an_encoder_and_a_pass() {
    for gpu in both_paths().map(with_small_tiles) {
        let sorter = Sorter::<u32>::new(&gpu.context).unwrap();
        let data = [(); 4].map(|()| gpu.guarded(&[5u32, 4, 3, 2, 1]));
        let plans = [0, 1, 2, 3].map(|i| {
            sorter.keys(data[i].slice()).count(Count::fixed([3, 9][i % 2])).plan().unwrap()
        });
        gpu.submit(|encoder| {
            plans[..2].iter().for_each(|plan| plan.record(encoder));
            let mut pass = encoder.begin_compute_pass(&Default::default());
            plans[2..].iter().for_each(|plan| plan.record_in(&mut pass));
        });
        assert_eq!(data.map(|keys| keys.read()).concat(), [3, 4, 5, 2, 1, 1, 2, 3, 4, 5].repeat(2));
    }
}

#[test]
fn keys_values_count_and_scratch_can_lie_in_one_buffer() {
    for gpu in both_paths().map(with_small_tiles) {
        let mut words = random_words(1, 20_000);
        words[0] = 900;
        let arena = gpu.buffer(&words);
        let sorter = Sorter::<u32>::new(&gpu.context).unwrap();
        let sort = sorter.pairs(Slice::at(&arena, 4, 1000), Slice::at(&arena, 4096, 1000));
        gpu.run(
            &sort
                .count(Count::gpu(&arena, 0))
                .scratch(Slice::at(&arena, 8192, 70_000))
                .plan()
                .unwrap(),
        );
        let mut pairs: Vec<_> = (0..900).map(|i| (words[1 + i], words[1024 + i])).collect();
        pairs.sort_by_key(|&(key, _)| key);
        pairs.iter().enumerate().for_each(|(i, &pair)| (words[1 + i], words[1024 + i]) = pair);
        assert_same(&gpu.read::<u32>(&arena)[..2048], &words[..2048], &gpu);
    }
}

#[test]
fn every_kind_of_wrong_argument_returns_its_error() {
    let gpu = portable();
    let [a, b] = [(); 2].map(|()| gpu.buffer(&[0u32; 100]));
    let (ten, other) = (Slice::new(&a, 10), Slice::new(&b, 10));
    let sorter = Sorter::<u32>::new(&gpu.device).unwrap();
    let error = |sort: Sort<'_>| sort.plan().unwrap_err();
    let invalid = |sort: Sort<'_>| match error(sort) {
        Error::InvalidArgument { argument, .. } => argument,
        other => panic!("{other}"),
    };
    assert_eq!(invalid(sorter.keys(ten).bits(0..33)), "bits");
    assert_eq!(invalid(sorter.keys(ten).bits(std::ops::Range { start: 9, end: 8 })), "bits");
    assert_eq!(invalid(sorter.keys(ten).rows(0)), "rows");
    assert_eq!(invalid(sorter.keys(ten).rows(3)), "rows");
    assert_eq!(invalid(sorter.keys(ten).rows(5).segments(other)), "rows");
    assert_eq!(invalid(sorter.keys(ten).output_values(other)), "output_values");
    assert!(matches!(
        error(sorter.keys(ten).segments(Slice::new(&b, 0))),
        Error::TooShort { argument: "segments", .. }
    ));
    assert!(matches!(
        error(sorter.pairs(ten, Slice::new(&b, 9))),
        Error::TooShort { argument: "values", .. }
    ));
    assert!(matches!(error(sorter.argsort(ten, ten)), Error::Overlap { .. }));
    assert!(matches!(error(sorter.pairs(ten, Slice::at(&a, 40, 10))), Error::TooClose { .. }));
    assert!(matches!(
        error(sorter.records(Slice::new(&a, 51))),
        Error::OutOfBounds { argument: "records", .. }
    ));
    assert!(matches!(sorter.gather(ten, other, ten).plan(), Err(Error::Overlap { .. })));
    assert!(matches!(Sorter::<u32, u16>::new(&gpu.device), Err(Error::InvalidArgument { .. })));
    let signed = Sorter::<i32>::new(&gpu.device).unwrap();
    assert!(matches!(signed.key_ranges(ten, other).plan(), Err(Error::InvalidArgument { .. })));
}

#[test]
fn a_whole_binding_sorts_and_more_names_the_limit() {
    let gpu = with_small_tiles(
        &portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 8192),
    );
    let (sorter, mut words) = (Sorter::<u32>::new(&gpu.context).unwrap(), random_words(2, 2049));
    let buffer = gpu.buffer(&words);
    let error = sorter.keys(Slice::new(&buffer, 2049)).plan().unwrap_err();
    assert!(matches!(
        error,
        Error::Limit { argument: "keys", limit: "max_storage_buffer_binding_size", .. }
    ));
    gpu.run(&sorter.keys(Slice::new(&buffer, 2048)).plan().unwrap());
    words[..2048].sort();
    assert_same(&gpu.read::<u32>(&buffer), &words, &gpu);
}

#[test]
fn host_slices() {
    for len in [0, 1, 50] {
        let mut keys = random_words(3, len);
        let mut expected = keys.clone();
        expected.sort();
        blocking::sort(&mut keys).unwrap();
        assert_eq!(keys, expected);
    }
    let mut keys = [2u32, 1];
    assert!(matches!(blocking::sort_pairs(&mut keys, &mut [0u32]), Err(Error::TooShort { .. })));
    assert_eq!(keys, [2, 1]);
}
