//! Sorted runs that are long enough to cross a cut, a batch or a span. `runs.wgsl` and `long_walk.wgsl` explain
//! those.

use proptest::prelude::*;
use upsweep_scatter_nd::{F16, Reduction};
use upsweep_testkit::{Rng, assert_same, both_paths, portable, proptest_config, tuned};

use crate::harness::{Case, bits, rough, whole};
use crate::reference::Number;

/// Makes a sum in which row `i` gets `runs[i]` tuples, in shuffled order.
fn runs<T: Number>(runs: &[usize], width: usize, value: impl FnMut(&mut Rng) -> T) -> Case<T> {
    let mut case = Case::of_values(&[runs.len(), width], 1, runs.iter().sum(), value);
    case.indices = runs.iter().zip(0..).flat_map(|(&len, row)| vec![row; len]).collect();
    Rng::with_seed(1).shuffle(&mut case.indices);
    case.by(Reduction::Add)
}

/// Lengths of runs that start and end on either side of a block's end and of its overhang, or fill batches exactly.
const AWKWARD: &[usize] = &[512, 511, 1, 640, 384, 641, 383, 1, 1023, 1024, 2560, 3000];

proptest! {
    #![proptest_config(proptest_config!(16))]

    #[test]
    fn any_runs_count_and_width(
        lengths in prop::collection::vec(prop_oneof![0..40usize, 380..660usize, 0..2500usize], 1..8),
        width in 1..40usize,
        count in 0..9000u32,
    ) {
        let counted = |case: Case<f32>| case.with(|it| (it.count, it.count_on_gpu) = (Some(count), true));
        counted(runs(&lengths, width, rough)).ordered().check();
        counted(runs(&lengths, width, whole)).repeatable().check();
    }
}

#[test]
fn every_kind_of_walk_around_the_cuts() {
    for (reduction, width) in [(Reduction::Add, 3), (Reduction::Mul, 1), (Reduction::Min, 70)] {
        runs(AWKWARD, width, |rng| rng.i64(..) | 1).by(reduction).check_on(portable());
    }
    runs(AWKWARD, 1, rough).ordered().check();
    runs(AWKWARD, 2, |rng| 0.99 + rng.f32() / 50.0).by(Reduction::Mul).ordered().check();
    runs(AWKWARD, 3, |rng| F16(rng.u16(..) & 0xbfff)).ordered().check_on(portable());
}

#[test]
fn subnormals_zeros_and_overflow_in_a_long_sum() {
    let values: [fn(&mut Rng) -> f32; 6] = [
        |rng| f32::from_bits(rng.u32(..2) << 31 | rng.u32(..1 << 24)),
        |rng| if rng.u32(..3000) == 0 { 1e-40 } else { -0.0 },
        |rng| if rng.u32(..3000) == 0 { 0.0 } else { -0.0 },
        |rng| [1.0, -1.0, -0.0][rng.usize(..3)],
        |rng| rng.f32() * 1e36,
        f32::any,
    ];
    for value in values {
        runs(&[600, 5000, 700], 5, value).ordered().check();
    }
}

#[test]
fn four_million_ordered_updates_of_one_cell() {
    let case = runs(&[4_000_000], 1, rough).ordered();
    case.check();
    case.by(Reduction::None).check_on(tuned());
}

#[test]
fn a_workgroup_takes_several_long_runs() {
    let mut rng = Rng::with_seed(2);
    let lengths: Vec<_> = (0..2200).map(|_| rng.usize(..1500)).collect();
    runs(&lengths, 1, rough).ordered().check();
    runs(&lengths, 1, whole).repeatable().check_on(portable());
}

/// Rows of nine `f64` have the shortest spans that an input of this size can reach, 411,648 positions.
#[test]
fn runs_start_and_end_in_any_span() {
    for lengths in [[410_000, 413_400, 7], [3, 411_700, 900_000]] {
        runs(&lengths, 9, |rng| f64::from(rough(rng)) / 3.0).ordered().check_on(portable());
    }
}

#[test]
fn runs_whose_cells_lie_in_several_bindings() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 1 << 15);
    let mut case = Case::of_values(&[9000, 3], 1, 7000, whole).by(Reduction::Add);
    case.indices
        .iter_mut()
        .for_each(|index| *index = [0, 2709, 8999][index.rem_euclid(3) as usize]);
    case.clone().ordered().check_on(&gpu);
    case.repeatable().check_on(&gpu);
}

#[test]
fn repeatable_sums_have_the_same_bits_everywhere_and_stay_near_the_exact_ones() {
    let case = runs(&[3, 200_000, 700, 40_000], 2, |rng| rng.f32()).repeatable();
    let (sums, _) = case.run(portable());
    for gpu in both_paths().repeat(3) {
        assert_same(&bits(&case.run(gpu).0), &bits(&sums), gpu);
    }
    let mut exact: Vec<f64> = case.data.iter().map(|&value| value.into()).collect();
    for (at, &update) in case.updates.iter().enumerate() {
        exact[2 * case.indices[at / 2] as usize + at % 2] += f64::from(update);
    }
    assert!(
        sums.iter().zip(exact).all(|(&sum, exact)| (f64::from(sum) / exact - 1.0).abs() < 1e-5)
    );
    assert_ne!(bits(&sums), bits(&case.expected().0), "it took the serial order");
    case.clone().ordered().check();
    case.by(Reduction::None).check();
}

/// The updates take two chunks on default limits, and would fit one on a device with larger bindings.
#[test]
fn a_repeatable_sum_does_not_depend_on_the_size_of_a_binding() {
    let case = runs(&[33_000], 1024, rough).repeatable();
    assert_same(&bits(&case.run(tuned()).0), &bits(&case.run(portable()).0), "the sums");
}
