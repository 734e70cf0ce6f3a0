//! Rounding, subnormals, signed zeros, infinities and NaN, compared with the CPU's arithmetic.

use upsweep_scatter_nd::{Bf16, F16, Reduction};
use upsweep_testkit::{Rng, both_paths, portable};

use crate::harness::{Case, rough};
use crate::reference::Number;

fn check_arithmetic<T: Number>() {
    for reduction in [Reduction::Add, Reduction::Mul, Reduction::Min, Reduction::Max] {
        Case::<T>::random(&[100_000], 1, 100_000).distinct().by(reduction).check_on(portable());
    }
    Case::<T>::random(&[20_000], 1, 60_000).by(Reduction::Mean).ordered().check_on(portable());
}

#[test]
fn f16_arithmetic_is_ieee() {
    check_arithmetic::<F16>();
}

#[test]
fn bf16_arithmetic_is_ieee() {
    check_arithmetic::<Bf16>();
}

#[test]
fn f32_arithmetic_is_ieee() {
    check_arithmetic::<f32>();
}

#[test]
fn f64_arithmetic_is_ieee() {
    check_arithmetic::<f64>();
}

#[test]
fn float_atomics_round_as_the_cpu_does() {
    for shape in [[40_000, 1], [1000, 40]] {
        Case::<f32>::random(&shape, 1, shape[0]).distinct().by(Reduction::Add).check();
    }
}

#[test]
fn contending_subnormals_and_zeros_are_all_added() {
    let subnormal = |rng: &mut Rng| f32::from_bits(rng.u32(..2) << 31 | rng.u32(..4));
    for (shape, tuples) in [([3, 1], 50_000), ([5000, 1], 50_000), ([2, 64], 3000)] {
        Case::of_values(&shape, 1, tuples, subnormal).by(Reduction::Add).check();
    }
}

#[test]
fn only_a_sum_of_negative_zeros_is_negative_zero() {
    let case =
        Case::points(&[-0.0f32, -0.0, 0.0], &[0, 0, 1, 1, 2], &[-0.0, -0.0, -0.0, 0.0, -0.0]);
    for gpu in both_paths() {
        let (sums, _) = case.clone().by(Reduction::Add).run(gpu);
        assert_eq!(bytemuck::cast_slice::<f32, u32>(&sums), [1 << 31, 0, 0]);
    }
}

#[test]
fn a_move_keeps_the_payload_of_a_nan() {
    let payloads = [0x7f80_0001u32, 0xffc1_2345].map(f32::from_bits);
    let (moved, _) = Case::points(&[0.0; 2], &[0, 1], &payloads).run(portable());
    assert_eq!(bytemuck::cast_slice::<f32, u32>(&moved), [0x7f80_0001, 0xffc1_2345]);
}

#[test]
fn ordered_sums_are_not_reassociated() {
    let big = 2f32.powi(30);
    let case = Case::points(&[0.0], &[0; 4], &[big, 1.0, -big, 0.5]).by(Reduction::Add).ordered();
    assert_eq!(case.expected().0, [0.5]);
    case.check();
    for shape in [[7, 1], [7, 5], [7, 300]] {
        Case::of_values(&shape, 1, 1000, rough).by(Reduction::Add).ordered().check();
    }
    let near_one = |rng: &mut Rng| 0.9 + rng.f32() / 5.0;
    Case::of_values(&[7], 1, 1000, near_one).by(Reduction::Mul).ordered().check();
}

#[test]
fn a_hundred_ordered_runs_give_the_same_bits() {
    let case = Case::of_values(&[50, 3], 1, 3000, rough).by(Reduction::Add).ordered();
    (0..50).for_each(|_| case.check());
}
