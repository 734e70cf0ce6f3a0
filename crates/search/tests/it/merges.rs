//! Tests merges of keys and of pairs against a stable sort.

use std::array::from_fn;

use upsweep_search::internal::SearchTuning;
use upsweep_search::{Bf16, Count, Error, F16, Key, Merge, Merger, blocking};
use upsweep_testkit::{
    Gpu, Maybe, Number, Ordered, Rng, assert_same, bits_of, both_paths, numbers, portable,
    random_words, run_on_garbage,
};

use crate::{any_count, sorted};

/// Returns the device with a tuning that limits a merge's workgroups, so that each takes several tiles.
fn with_workgroups(gpu: &Gpu, most: u32) -> Gpu {
    gpu.with_tuning(|tuning: &mut SearchTuning| tuning.merge_workgroups = most)
}

fn check<K: Key + Number, const WORDS: usize>(
    gpu: &Gpu,
    rng: &mut Rng,
    lengths: [usize; 2],
    numeric: bool,
    has_values: bool,
) where
    [u32; WORDS]: bytemuck::Pod,
{
    let (order, len) = (Ordered { descending: rng.bool(), numeric }, lengths[0] + lengths[1]);
    // Both inputs are dealt from one array, so that they have keys in common.
    let (mut keys, cut) = (sorted::<K>(rng, len, order), lengths[0]);
    if rng.u8(..4) > 0 {
        rng.shuffle(&mut keys);
        keys[..cut].sort_by(|&a, &b| order.compare(a, b));
        keys[cut..].sort_by(|&a, &b| order.compare(a, b));
    }
    let values: Vec<[u32; WORDS]> =
        (0..len).map(|index| from_fn(|word| (index * WORDS + word) as u32)).collect();
    let live = lengths.map(|len| any_count(rng, len));
    let (mut expected, mut expected_values) = (numbers::<K>(rng, len, len), vec![[9; WORDS]; len]);
    let keys_on_gpu = [&keys[..cut], &keys[cut..], &expected].map(|it| gpu.guarded(it));
    let values_on_gpu =
        [&values[..cut], &values[cut..], &expected_values].map(|it| gpu.guarded(it));
    let counts = live.map(|live| gpu.guarded(&[live as u32]));
    let [a_count, b_count] =
        [0, 1].map(|at| if rng.bool() { counts[at].count() } else { Count::fixed(live[at]) });

    let merger = Merger::<K, [u32; WORDS]>::new(&gpu.context).unwrap();
    let [a, b, output] = [0, 1, 2].map(|at| (keys_on_gpu[at].slice(), values_on_gpu[at].slice()));
    let merge =
        if has_values { merger.pairs(a, b, output) } else { merger.keys(a.0, b.0, output.0) };
    let merge = merge.when(order.descending, Merge::descending).when(!numeric, Merge::total_order);
    run_on_garbage!(gpu, merge.count(a_count).b_count(b_count)).unwrap();

    let taken: Vec<_> = (0..live[0]).chain(cut..cut + live[1]).collect();
    for (place, origin) in order.argsort(&keys, &taken).into_iter().enumerate() {
        expected[place] = keys[origin];
        expected_values[place] = if has_values { values[origin] } else { [9; WORDS] };
    }
    let what = format!("{gpu}, {live:?} of {lengths:?}, {order:?}");
    assert_same(&bits_of(&keys_on_gpu[2].read()), &bits_of(&expected), &what);
    assert_same(&values_on_gpu[2].read(), &expected_values, &what);
}

fn check_type<K: Key + Number>(path: usize, numeric: bool, has_values: bool) {
    let (gpu, rng) = (both_paths()[path], &mut Rng::with_seed(2));
    for lengths in
        [[0, 0], [1, 0], [0, 3], [1, 1], [1920, 1920], [3841, 2], [5, 9000], [20_001, 13_000]]
    {
        for gpu in [gpu, &with_workgroups(gpu, 3)].repeat(2) {
            check::<K, 3>(gpu, rng, lengths, numeric, has_values);
        }
    }
}

#[test]
fn every_type_is_merged_stably() {
    check_type::<u8>(0, false, true);
    check_type::<i8>(0, false, true);
    check_type::<u16>(0, false, true);
    check_type::<i16>(0, false, true);
    check_type::<F16>(1, true, false);
    check_type::<Bf16>(1, true, false);
    check_type::<u32>(1, false, true);
    check_type::<i32>(1, false, true);
    check_type::<f32>(0, true, true);
    check_type::<u64>(0, false, false);
    check_type::<i64>(0, false, false);
    check_type::<f64>(1, false, true);
    check_type::<f64>(0, true, false);
}

/// The search for a split interpolates between the keys only in arrays that are several times its first margin.
#[test]
fn long_arrays_with_even_and_uneven_gaps() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..3 {
        check::<u32, 3>(both_paths()[1], rng, [200_001, 150_000], false, true);
        check::<f64, 3>(both_paths()[0], rng, [150_000, 200_001], true, false);
    }
}

#[test]
fn workgroups_share_the_wide_values_of_a_tile() {
    let rng = &mut Rng::with_seed(3);
    for (lengths, most) in
        [([1, 2], 528), ([3001, 4000], 528), ([3001, 4000], 7), ([3001, 4000], 2)]
    {
        check::<u16, 16>(&with_workgroups(portable(), most), rng, lengths, false, true);
    }
}

#[test]
fn zeros_and_nans_tie_and_keep_their_bits() {
    let [first_nan, second_nan] = [0x7fc0_0001, 0xffc0_0002].map(f32::from_bits);
    let merged = blocking::merge(&[0.0, 1.0, first_nan], &[-0.0, second_nan]).unwrap();
    assert_eq!(bits_of(&merged), bits_of(&[0.0, -0.0, 1.0, first_nan, second_nan]));
}

#[test]
fn keys_out_of_order_stay_inside_the_outputs() {
    let gpu = portable();
    let arrays = [9000, 9000, 20_001, 20_001, 29_001, 29_001]
        .map(|len| gpu.guarded(&random_words(len as u64, len)));
    let [a, b, output] = [0, 2, 4].map(|at| (arrays[at].slice(), arrays[at + 1].slice()));
    let merger = Merger::<u32>::new(&gpu.context).unwrap();
    run_on_garbage!(gpu, merger.pairs(a, b, output)).unwrap();
    assert!(arrays.iter().all(|array| array.try_read().is_some()));
}

#[test]
fn short_values_and_huge_ones_are_named() {
    let error = blocking::merge_pairs((&[1, 2], &[0u32]), (&[3], &[0; 2])).unwrap_err();
    assert_eq!(error, Error::TooShort { argument: "a_values", len: 1, needed: 2 });
    let error = Merger::<u32, [u32; 2048]>::new(&portable().context).unwrap_err();
    assert!(matches!(error, Error::InvalidArgument { argument: "V", .. }));
}
