//! Wrong arguments, limits and host slices.

use upsweep_radix_sort::{Error, Slice, Sort, Sorter, blocking};
use upsweep_testkit::{assert_same, portable, random_words};

use crate::reference::with_small_tiles;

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
    assert!(matches!(
        error(sorter.keys(ten).starts_and_ends(other, Slice::at(&b, 40, 9))),
        Error::TooShort { argument: "ends", .. }
    ));
    assert!(matches!(
        error(sorter.keys(ten).ranges(Slice::new(&b, 51))),
        Error::OutOfBounds { argument: "ranges", .. }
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
