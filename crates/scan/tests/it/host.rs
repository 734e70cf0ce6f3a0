//! Tests the functions on host slices: those on lines, the compactions and expansion.

use upsweep_scan::blocking::*;
use upsweep_scan::host::By;
use upsweep_scan::{Error, Op};

const DATA: [u32; 6] = [3, 1, 4, 1, 5, 9];
const LARGE: &str = "fn predicate(x: u32) -> bool { return x > 3u; }";

#[test]
fn lines_of_every_kind() -> Result<(), Error> {
    let keys = By::Key(&[7, 7, 7, 8, 9, 9]);
    let cases: [(_, &[u32], _); 5] = [
        (By::Whole, &[23], [0, 3, 4, 8, 9, 14]),
        (By::Rows(3), &[8, 15], [0, 3, 4, 0, 1, 6]),
        (By::Axis([1, 2, 3]), &[4, 6, 13], [0, 0, 0, 3, 1, 4]),
        (By::Segments(&[1, 1, 4]), &[0, 6], [3, 0, 1, 5, 5, 9]),
        (keys, &[8, 1, 14], [0, 3, 4, 0, 0, 5]),
    ];
    for (by, sums, prefixes) in cases {
        assert_eq!(reduce_by(&DATA, Op::Sum, by)?, sums);
        let mut data = DATA;
        exclusive_scan_by(&mut data, Op::Sum, by)?;
        assert_eq!(data, prefixes);
    }
    let mut data = DATA;
    inclusive_scan_by(&mut data, Op::Sum, By::Whole)?;
    assert_eq!(data, [3, 4, 8, 9, 14, 23]);
    assert_eq!((argmin(&DATA, By::Whole)?, argmax(&DATA, By::Rows(2))?), (vec![1], vec![0, 0, 1]));
    assert_eq!(min_max(&DATA, By::Rows(3))?, [[1, 4], [1, 9]]);
    let square = "fn map(x: u32) -> u32 { return x * x; }";
    assert_eq!(map_reduce::<_, u32>(&DATA, square, Op::Sum, By::Rows(3))?, [26, 107]);
    assert_eq!(reduce_by::<u32>(&[], Op::Sum, By::Key(&[]))?, []);
    Ok(())
}

#[test]
fn compactions_and_expansions() -> Result<(), Error> {
    assert_eq!(select(&DATA, &[true, false, false, true, true, false])?, [3, 1, 5]);
    assert_eq!(select_if(&DATA, LARGE)?, [4, 5, 9]);
    let mut data = DATA;
    assert_eq!((partition(&mut data, LARGE)?, data), (3, [4, 5, 9, 3, 1, 1]));
    assert_eq!((unique(&[1u32, 1, 2, 1])?, unique::<u32>(&[])?), (vec![1, 2, 1], vec![]));
    assert_eq!(expand(&[2, 0, 1])?, (vec![0, 0, 2], vec![0, 1, 0]));
    assert_eq!(expand(&[])?, (vec![], vec![]));
    Ok(())
}

#[test]
fn after_an_error_the_data_is_unchanged() {
    let mut data = DATA;
    assert!(matches!(partition(&mut data, "fn"), Err(Error::Shader { .. })));
    assert!(matches!(
        exclusive_scan_by(&mut data, Op::Sum, By::Rows(4)),
        Err(Error::InvalidArgument { .. })
    ));
    assert!(matches!(
        inclusive_scan_by(&mut data, Op::Sum, By::Key(&[1])),
        Err(Error::TooShort { .. })
    ));
    assert!(matches!(select(&data, &[true]), Err(Error::TooShort { .. })));
    assert!(matches!(expand(&[u32::MAX; 100_000]), Err(Error::Limit { .. })));
    assert_eq!(data, DATA);
}
