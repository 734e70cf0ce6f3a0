//! Totals by group, against exact sums in wide integers.

use proptest::prelude::*;
use upsweep_group::host::Value;
use upsweep_group::internal::GroupTuning;
use upsweep_group::{Column, F16, Grouper, blocking};
use upsweep_testkit::{
    Gpu, Guarded, Number, Ordered, Rng, numbers, portable, run_on_garbage, tuned,
};

use crate::table::{count_of, dirty};

const ORDER: Ordered = Ordered { descending: false, numeric: true };
/// The byte that every output holds before a run.
const DIRT: u8 = 0x5a;

/// A type whose test values are whole numbers, so that their sums have an exact reference.
trait Whole: Value<Sum: Number, Mean: Number> + Number {
    fn values(rng: &mut Rng, len: usize) -> Vec<Self>;
    fn exactly(self) -> i128;
    /// Rounds a float's sum, and wraps an integer's.
    fn sum_of(exact: i128) -> Self::Sum;
}

macro_rules! whole {
    ($($ty:ty: |$rng:ident, $len:ident| $values:expr, |$value:ident| $exactly:expr;)*) => {$(
        impl Whole for $ty {
            fn values($rng: &mut Rng, $len: usize) -> Vec<Self> {
                $values
            }

            fn exactly(self) -> i128 {
                let $value = self;
                $exactly
            }

            fn sum_of(exact: i128) -> Self::Sum {
                exact as _
            }
        }
    )*};
}

/// Returns whole floats of either sign, with magnitudes of all sizes below 2^`bits`.
fn floats<T: Number>(rng: &mut Rng, len: usize, bits: u32) -> Vec<T> {
    (0..len)
        .map(|_| T::from_f64(((rng.i128(..) >> (127 - bits)) >> rng.u32(..bits)) as f64))
        .collect()
}

whole! {
    i8: |rng, len| numbers(rng, len, 99), |it| it.into();
    u32: |rng, len| numbers(rng, len, 99), |it| it.into();
    i64: |rng, len| numbers(rng, len, 99), |it| it.into();
    u64: |rng, len| numbers(rng, len, 99), |it| it.into();
    F16: |rng, len| floats(rng, len, 15), |it| it.to_f64() as i128;
    f32: |rng, len| floats(rng, len, 60), |it| it as i128;
    f64: |rng, len| floats(rng, len, 90), |it| it as i128;
}

fn output<T: Number>(gpu: &Gpu, len: usize) -> Guarded<T> {
    gpu.guarded(&vec![bytemuck::pod_read_unaligned(&[DIRT; 8][..size_of::<T>()]); len])
}

/// Reads the first `groups` results, and checks that the others are untouched.
fn results<T: Number>(output: &Guarded<T>, groups: usize) -> Vec<T> {
    let mut results = output.read();
    assert!(bytemuck::cast_slice::<_, u8>(&results.split_off(groups)).iter().all(|&it| it == DIRT));
    results
}

/// Finds every total of random values with nulls, in `groups` groups. Some of the `ids` may be past those.
fn check<T: Whole>(gpu: &Gpu, rng: &mut Rng, ids: &[u32], groups: usize) {
    let (values, live) = (T::values(rng, ids.len()), rng.usize(ids.len() / 2..=ids.len()));
    let valid = Vec::from_iter(ids.iter().map(|_| rng.u8(..4) > 0));
    let mut members = vec![Vec::new(); groups];
    for row in (0..live).filter(|&row| valid[row] && (ids[row] as usize) < groups) {
        members[ids[row] as usize].push(values[row]);
    }

    let (ids, values, valid) = (gpu.guarded(ids), gpu.guarded(&values), gpu.guarded(&valid));
    let (column, room) = (Column::new::<T>(values.slice()).valid(valid.slice()), groups + 3);
    let (sums, means, counts) =
        (output::<T::Sum>(gpu, room), output::<T::Mean>(gpu, room), output::<u32>(gpu, room));
    let ([minima, maxima], [rows, of_groups]) =
        ([room; 2].map(|it| output::<T>(gpu, it)), [1; 2].map(|it| dirty(gpu, it)));
    let grouper = Grouper::new(&gpu.context).unwrap();
    let totals =
        grouper.totals(ids.slice(), count_of(groups, &of_groups)).count(count_of(live, &rows));
    let totals = totals
        .sum(column, sums.slice())
        .mean(column, means.slice())
        .valid_counts(column, counts.slice());
    run_on_garbage!(gpu, totals.min(column, minima.slice()).max(column, maxima.slice())).unwrap();

    let (sums, means, counts) =
        (results(&sums, groups), results(&means, groups), results(&counts, groups));
    let (minima, maxima) = (results(&minima, groups), results(&maxima, groups));
    for (id, members) in members.iter_mut().enumerate() {
        let what = format!("{gpu}, group {id} of {groups}, {}", std::any::type_name::<T>());
        let exact: i128 = members.iter().map(|it| it.exactly()).sum();
        assert_eq!(counts[id] as usize, members.len(), "{what}");
        assert!(
            sums[id].total_order(T::sum_of(exact)).is_eq(),
            "{what}: {:?} for {exact}",
            sums[id]
        );

        // The reference rounds twice, so it may be a step away.
        let (mean, expected) = (means[id].to_f64(), exact as f64 / members.len() as f64);
        let step = if size_of::<T::Mean>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        let is_close = (mean - expected).abs() <= step * expected.abs();
        assert!(is_close || mean.is_nan() && members.is_empty(), "{what}: {mean} for {expected}");

        members.sort_by(|&a, &b| ORDER.compare(a, b));
        let of_none = |bound: f64| T::from_f64(if T::IS_FLOAT { f64::NAN } else { bound });
        let lowest = members.first().copied().unwrap_or(of_none(f64::MAX));
        let highest = members.last().copied().unwrap_or(of_none(f64::MIN));
        assert!(
            ORDER.compare(minima[id], lowest).is_eq(),
            "{what}: {:?} for {lowest:?}",
            minima[id]
        );
        assert!(
            ORDER.compare(maxima[id], highest).is_eq(),
            "{what}: {:?} for {highest:?}",
            maxima[id]
        );
    }
}

proptest! {
    #![proptest_config(upsweep_testkit::proptest_config!(40))]

    #[test]
    fn every_total_of_every_kind_of_number(
        seed: u64,
        check in prop::sample::select(
            &[check::<i8>, check::<u32>, check::<i64>, check::<u64>, check::<F16>, check::<f32>, check::<f64>][..]
        ),
        rows in 0..9000usize,
        groups in prop::sample::select(&[0, 1, 2, 17, 3000, 3001][..]),
    ) {
        let mut rng = Rng::with_seed(seed);
        let ids = Vec::from_iter((0..rows).map(|_| rng.u32(..groups as u32 + 5) >> (4 * rng.u32(..3))));
        let gpu = portable().with_tuning(|it: &mut GroupTuning| it.group_workgroups = 2);
        check(&gpu, &mut rng, &ids, groups);
    }
}

#[test]
fn long_runs_of_one_group_and_ids_of_no_group() {
    let ids = Vec::from_iter(
        (0..50_000).map(|row| if row % 97 == 0 { u32::MAX } else { row / 5000 * 1024 }),
    );
    check::<f32>(tuned(), &mut Rng::with_seed(3), &ids, 10_000);
}

/// Checks the sum, the mean, the minimum and the maximum of each group's floats.
fn check_floats<T: Value<Sum = T, Mean = T> + Number>(groups: &[(&[T], [T; 4])]) {
    let rows =
        (0..).zip(groups).flat_map(|(id, group)| group.0.iter().map(move |&value| (id, value)));
    let (ids, values): (Vec<u32>, Vec<T>) = rows.unzip();
    for (total, (values, expected)) in
        blocking::totals(&ids, groups.len(), &values, None).unwrap().iter().zip(groups)
    {
        let found = [total.sum, total.mean, total.min, total.max];
        assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{values:?}");
    }
}

#[test]
fn infinities_nans_subnormals_and_overflow() {
    macro_rules! check_type {
        ($ty:ident) => {
            let (inf, nan, max, tiny) = ($ty::INFINITY, $ty::NAN, $ty::MAX, $ty::from_bits(1));
            check_floats::<$ty>(&[
                (&[], [0.0, nan, nan, nan]),
                (&[-0.0, -0.0], [0.0; 4]),
                (&[1.0, inf], [inf, inf, 1.0, inf]),
                (&[-inf, max, -inf], [-inf, -inf, -inf, max]),
                (&[-inf, inf], [nan, nan, -inf, inf]),
                (&[-nan, 2.0], [nan, nan, 2.0, nan]),
                (&[max, max], [inf, max, max, max]),
                (&[max, max, -max], [max, max / 3.0, -max, max]),
                (&[tiny, 5.0 * tiny], [6.0 * tiny, 3.0 * tiny, tiny, 5.0 * tiny]),
                (&[1e9, 0.25, -1e9], [0.25, 0.25 / 3.0, -1e9, 1e9]),
                (&[-1.0, tiny], [-1.0, -0.5, -1.0, tiny]),
            ]);
        };
    }
    check_type!(f32);
    check_type!(f64);
}
