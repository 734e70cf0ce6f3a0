//! Tests lower and upper bounds, with and without a search tree.

use upsweep_search::internal::SearchTuning;
use upsweep_search::{Bf16, Count, Error, F16, Key, Search, Searcher, blocking};
use upsweep_testkit::{
    Gpu, Maybe, Number, Ordered, Rng, around, assert_same, both_paths, numbers, portable,
    random_words, run_on_garbage,
};

use crate::{any_count, sorted};

/// Returns the device with a tuning that builds a search tree even for a few keys, and that gives a thread
/// several probes if a count is on the GPU.
fn with_trees(gpu: &Gpu) -> Gpu {
    gpu.with_tuning(|tuning: &mut SearchTuning| {
        (tuning.search_tree_from, tuning.search_workgroups) = (0, 3)
    })
}

fn check<K: Key + Number>(gpu: &Gpu, rng: &mut Rng, len: usize) {
    let (order, is_upper) = (Ordered { descending: rng.bool(), numeric: rng.bool() }, rng.bool());
    let keys = sorted::<K>(rng, len, order);
    let probes = [numbers::<K>(rng, 101, 101), keys.clone()].concat();
    let (live_keys, live_probes) = (any_count(rng, len), any_count(rng, probes.len()));
    let (sorted, sought, places) =
        (gpu.guarded(&keys), gpu.guarded(&probes), gpu.guarded(&vec![!0u32; probes.len()]));
    // Sometimes there are too few probes for a tree to pay.
    let live_probes = if rng.u8(..4) == 0 { live_probes / 64 } else { live_probes };
    let [key_count, count] = [live_keys, live_probes].map(|it| gpu.guarded(&[it as u32]));

    let searcher = Searcher::<K>::new(&gpu.context).unwrap();
    let start = if is_upper { Searcher::upper_bounds } else { Searcher::lower_bounds };
    let search = start(&searcher, sorted.slice(), sought.slice(), places.slice())
        .when(order.descending, Search::descending)
        .when(!order.numeric, Search::total_order)
        .count(if rng.bool() { count.count() } else { Count::fixed(live_probes) })
        .key_count(if rng.bool() { key_count.count() } else { Count::fixed(live_keys) });
    run_on_garbage!(gpu, search).unwrap();

    let precedes = |key, probe| {
        order.compare(key, probe).is_lt() || is_upper && order.compare(key, probe).is_eq()
    };
    let place = |&probe: &K| keys[..live_keys].partition_point(|&key| precedes(key, probe)) as u32;
    let mut expected: Vec<u32> = probes[..live_probes].iter().map(place).collect();
    expected.resize(probes.len(), !0);
    assert_same(
        &places.read(),
        &expected,
        format!("{gpu}, {live_keys} of {len}, {order:?}, {is_upper}"),
    );
}

fn check_type<K: Key + Number>(path: usize) {
    let (gpu, rng) = (both_paths()[path], &mut Rng::with_seed(1));
    for len in around(&[8, 64, 512, 4096, 5000]) {
        check::<K>(gpu, rng, len);
        (0..2).for_each(|_| check::<K>(&with_trees(gpu), rng, len));
    }
}

#[test]
fn every_type_at_every_height_of_tree() {
    check_type::<u8>(0);
    check_type::<i8>(0);
    check_type::<u16>(0);
    check_type::<F16>(0);
    check_type::<i32>(0);
    check_type::<f32>(0);
    check_type::<u64>(0);
    check_type::<i16>(1);
    check_type::<Bf16>(1);
    check_type::<u32>(1);
    check_type::<i64>(1);
    check_type::<f64>(1);
}

#[test]
fn keys_out_of_order_give_places_among_them() {
    let gpu = &with_trees(portable());
    let (keys, probes) = (gpu.guarded(&random_words(1, 3001)), gpu.guarded(&random_words(2, 5000)));
    let (places, searcher) =
        (gpu.guarded(&[!0u32; 5000]), Searcher::<u32>::new(&gpu.context).unwrap());
    run_on_garbage!(gpu, searcher.lower_bounds(keys.slice(), probes.slice(), places.slice()))
        .unwrap();
    assert!(places.read().iter().all(|&place| place <= 3001));
}

#[test]
fn host_slices_may_be_empty_and_a_wrong_count_is_named() {
    assert_eq!(blocking::upper_bounds(&[], &[4i16]).unwrap(), [0]);
    assert_eq!(blocking::lower_bounds(&[4i16], &[]).unwrap(), []);
    let gpu = portable();
    let [keys, places] = [0; 2].map(|_| gpu.guarded(&[0u32; 2]));
    let searcher = Searcher::<u32>::new(&gpu.context).unwrap();
    let error = searcher
        .lower_bounds(keys.slice(), keys.slice(), places.slice())
        .key_count(keys.slice())
        .plan();
    assert!(matches!(error, Err(Error::InvalidArgument { argument: "key_count", .. })));
}

#[test]
fn a_nan_of_either_sign_lies_after_every_number_and_zeros_tie() {
    let nans = [-f32::NAN, f32::NAN];
    assert_eq!(blocking::lower_bounds(&[0.25, 0.5, 2.0], &nans).unwrap(), [3, 3]);
    assert_eq!(blocking::lower_bounds(&[-1f32, 0.0, -0.0], &[0.0, -0.0]).unwrap(), [1, 1]);
    assert_eq!(blocking::upper_bounds(&[-1f32, 0.0, -0.0], &[0.0, -0.0]).unwrap(), [3, 3]);
}
