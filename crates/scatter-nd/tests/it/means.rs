//! Means whose sums would overflow, or stop growing, in the element's own type.

use half::f16;
use upsweep_scatter_nd::{Bf16, F16, Reduction};
use upsweep_testkit::{both_paths, portable};

use crate::harness::{Case, bits};
use crate::reference::Number;

fn half(value: f32) -> F16 {
    F16(f16::from_f32(value).to_bits())
}

/// Checks that the mean of equal terms is that term, in every mode, both with and without the original value.
fn check_equal_terms<T: Number>(value: T, terms: usize) {
    let plain = Case::points(&[value], &vec![0; terms], &vec![value; terms]).by(Reduction::Mean);
    for gpu in both_paths() {
        for case in [plain.clone(), plain.clone().repeatable(), plain.clone().ordered()] {
            for from_identity in [false, true] {
                let case = case.clone().with(|options| options.from_identity = from_identity);
                assert_eq!(bits(&case.run(gpu).0), bits(&[value]), "{value:?}, {:?}", case.options);
            }
        }
    }
}

#[test]
fn a_mean_of_halves_neither_overflows_nor_stalls() {
    check_equal_terms(half(900.0), 100);
    check_equal_terms(half(0.75), 10_000);
    check_equal_terms(half(-65504.0), 10_000);
    check_equal_terms(half(-0.0), 100);
}

#[test]
fn a_mean_of_bfloats_is_exact_over_their_whole_range() {
    // These are 0.75, the lowest finite value, the least subnormal and -0.
    for bits in [0x3f40, 0xff7f, 0x0001, 0x8000] {
        check_equal_terms(Bf16(bits), 3000);
    }
    // The two huge terms cancel, and leave 6 / 3.
    let case = Case::points(&[Bf16(0x7f7f)], &[0, 0], &[Bf16(0x40c0), Bf16(0xff7f)]);
    assert_eq!(case.by(Reduction::Mean).run(portable()).0, [Bf16(0x4000)]);
    // The mean of 2, 2^-7, 2 and 2^-7 is a tie. With 2 + 2^-6, 2, 0 and the least subnormal it lies just above one.
    for (terms, mean) in [([0x3c00, 0x4000, 0x3c00], 0x3f80), ([0x4001, 0, 1], 0x3f81)] {
        let case = Case::points(&[Bf16(0x4000)], &[0; 3], &terms.map(Bf16));
        assert_eq!(case.by(Reduction::Mean).run(portable()).0, [Bf16(mean)]);
    }
}

#[test]
fn a_mean_of_integers_does_not_wrap() {
    macro_rules! check {
        ($($ty:ty),*) => {$(
            check_equal_terms(<$ty>::MAX, 5000);
            check_equal_terms(<$ty>::MIN + 1, 5000);
        )*};
    }
    check!(u8, i8, u16, i16, u32, i32, u64, i64);
}

/// The exact sum of 2^23 `F16` values exceeds 64 bits, so this tests the carry into its third word.
#[test]
fn a_mean_of_millions_of_halves_is_exact() {
    let terms = (1 << 23) + 9000;
    let case = Case::points(&[half(65504.0)], &vec![0; terms], &vec![half(65504.0); terms]);
    let case = case.indexed_by(|index| index as u32).by(Reduction::Mean);
    assert_eq!(case.run(portable()).0, [half(65504.0)]);
}

#[test]
fn hot_cells_among_cold_ones_have_exact_means() {
    fn check<T: Number>(mut case: Case<T>) {
        case.indices.iter_mut().step_by(3).for_each(|index| *index = *index % 4 * 512);
        case.clone().by(Reduction::Mean).check();
        case.by(Reduction::Mean).with(|options| options.from_identity = true).check_on(portable());
    }
    check(Case::of_values(
        &[4000, 3],
        1,
        20_000,
        |rng| F16(rng.u16(..0x7c00) | rng.u16(..2) << 15),
    ));
    check(Case::of_values(&[4000], 1, 20_000, |rng| {
        Bf16(rng.u16(0x3d00..0x4100) | rng.u16(..2) << 15)
    }));
    check(Case::<i64>::random(&[4000], 1, 20_000));
    check(Case::<i8>::random(&[4000, 5], 1, 20_000));
}
