//! Indices that are out of range: skipping them, clamping them, and counting them in the status.

use upsweep_scatter_nd::{Reduction, Status};
use upsweep_testkit::both_paths;

use crate::harness::{Case, whole};

#[test]
fn all_64_bits_of_an_index_count() {
    let indices =
        [2, (1 << 32) + 1, 1 << 31, (1 << 32) - 1, 1 - (1 << 32), -(1 << 32), i64::MIN, -4];
    let case = Case::points(&[0u32; 4], &indices, &[1; 8]).by(Reduction::Add);
    for gpu in both_paths() {
        assert_eq!(case.run(gpu), (vec![1, 0, 1, 0], Status { bad_tuples: 6, first_bad_tuple: 1 }));
    }
}

#[test]
fn clamping_goes_to_the_nearer_end() {
    let case = Case::points(&[0u32; 4], &[1, 4, i64::MAX, -5, i64::MIN], &[1, 2, 4, 8, 16]);
    let case = case.by(Reduction::Add).with(|options| options.clamps = true);
    for gpu in both_paths() {
        assert_eq!(
            case.run(gpu),
            (vec![24, 1, 0, 6], Status { bad_tuples: 4, first_bad_tuple: 1 })
        );
    }
}

#[test]
fn narrow_indices_keep_their_sign() {
    let indices = [-1, 3, -4, -5, i32::MIN.into(), i32::MAX.into()];
    let case = Case::points(&[0u32; 4], &indices, &[1, 2, 4, 8, 16, 32]).by(Reduction::Add);
    for gpu in both_paths() {
        assert_eq!(case.clone().indexed_by(|index| index as i32).run(gpu).0, [4, 0, 0, 3]);
        assert_eq!(case.clone().indexed_by(|index| index as u32).run(gpu).0, [0, 0, 0, 2]);
    }
}

#[test]
fn each_axis_is_checked_by_itself() {
    let mut case = Case::<u32>::random(&[4, 4], 2, 3).by(Reduction::Add);
    case.indices = vec![0, 1, 0, 4, 1 << 30, 0];
    assert_eq!(case.expected().1, Status { bad_tuples: 2, first_bad_tuple: 1 });
    case.check();
}

#[test]
fn indices_are_checked_even_when_nothing_moves() {
    for (shape, clamps) in [([4, 0], false), ([0, 4], false), ([0, 4], true)] {
        let mut case = Case::<u32>::random(&[4, shape[1]], 1, 3).with(|it| it.clamps = clamps);
        (case.shape, case.data, case.indices) = (shape.into(), Vec::new(), vec![0, 4, -1]);
        assert_ne!(case.expected().1, Status::CLEAN);
        case.check();
        case.ordered().check();
    }
}

#[test]
fn many_bad_tuples_are_counted_and_skipped_in_both_modes() {
    for width in [1, 40] {
        let mut case = Case::of_values(&[256, width], 1, 9000, whole);
        case.indices.iter_mut().skip(2500).for_each(|index| *index *= 2);
        case.clone().ordered().check();
        case.clone().by(Reduction::Mean).check();
        case.by(Reduction::Add).ordered().check();
    }
}
