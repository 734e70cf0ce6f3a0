//! Tests runs of float keys, in which -0 equals +0 and every NaN equals every other.

use bytemuck::Pod;
use upsweep_scan::{Compactor, Op, Scanner, blocking};
use upsweep_testkit::{
    Gpu, Number, Ordered, Rng, assert_same, bits_of, both_paths, run_on_garbage,
};

use crate::reference::with_small_tiles;

/// Checks that every operation on runs finds runs of these `lengths` in `keys`.
fn check_runs<K: Pod>(gpu: &Gpu, keys: &[K], lengths: &[u32]) {
    let ends = upsweep_testkit::prefixes(lengths, 0, |a, b| a + b).split_off(1);
    let last_keys = bits_of(&Vec::from_iter(ends.iter().map(|&end| keys[end as usize - 1])));
    let input = gpu.guarded(keys);
    let words = |len| gpu.guarded(&vec![77u32; len]);
    let dirty_keys = || {
        gpu.guarded(&bytemuck::pod_collect_to_vec::<u8, K>(&vec![
            77;
            size_of::<K>() * lengths.len()
        ]))
    };
    let what = |operation| format!("{gpu}, {operation} of {}", std::any::type_name::<K>());
    let compactor = Compactor::<K>::new(&gpu.context).unwrap();

    let (unique, runs) = (dirty_keys(), words(1));
    run_on_garbage!(gpu, compactor.unique(input.slice(), unique.slice(), runs.slice())).unwrap();
    assert_eq!(runs.read(), [lengths.len() as u32], "{}", what("unique"));
    assert_same(&bits_of(&unique.read()), &last_keys, what("unique"));

    let (unique, found) = (dirty_keys(), words(lengths.len()));
    run_on_garbage!(
        gpu,
        compactor.run_lengths(input.slice(), unique.slice(), found.slice(), runs.slice())
    )
    .unwrap();
    assert_same(&found.read(), lengths, what("run_lengths"));
    assert_same(&bits_of(&unique.read()), &last_keys, what("run_lengths"));

    let numbers = words(keys.len());
    run_on_garbage!(gpu, compactor.run_numbers(input.slice(), numbers.slice(), runs.slice()))
        .unwrap();
    let expected = lengths.iter().zip(0..).flat_map(|(&len, run)| vec![run; len as usize]);
    assert_same(&numbers.read(), &Vec::from_iter(expected), what("run_numbers"));

    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap();
    let (ones, ranks) = (gpu.guarded(&vec![1u32; keys.len()]), words(keys.len()));
    run_on_garbage!(
        gpu,
        scanner.exclusive(ones.slice()).output(ranks.slice()).by_key::<K>(input.slice())
    )
    .unwrap();
    assert_same(
        &ranks.read(),
        &Vec::from_iter(lengths.iter().flat_map(|&len| 0..len)),
        what("scan"),
    );

    let (unique, totals) = (dirty_keys(), words(lengths.len()));
    let reduce = scanner.reduce(ones.slice(), totals.slice());
    run_on_garbage!(gpu, reduce.by_key::<K>(input.slice(), unique.slice(), runs.slice())).unwrap();
    assert_same(&totals.read(), lengths, what("reduce"));
    assert_same(&bits_of(&unique.read()), &last_keys, what("reduce"));
}

/// Draws keys from the zeros, the NaNs and their nearest neighbours, and expects a run to end wherever a sort
/// would tell two keys apart.
fn check_awkward_keys<K: Number>(gpu: &Gpu) {
    let rng = &mut Rng::with_seed(1);
    let mut any = |_| {
        let size = [0.0, 0.0, f64::INFINITY, f64::NAN][rng.usize(..4)];
        let mut key = K::from_f64(size.copysign(rng.f64() - 0.5));
        bytemuck::bytes_of_mut(&mut key)[0] |= u8::from(rng.u8(..4) == 0);
        key
    };
    let keys = Vec::from_iter((0..3000).map(&mut any));
    let order = Ordered { descending: false, numeric: true };
    let runs = keys.chunk_by(|&a, &b| order.compare(a, b).is_eq());
    check_runs(gpu, &keys, &Vec::from_iter(runs.map(|run| run.len() as u32)));
}

#[test]
fn zeros_of_both_signs_are_one_run() {
    let keys = [0f32, -0.0, 0.0, -0.0, 1.0];
    assert_eq!(bits_of(&blocking::unique(&keys).unwrap()), bits_of(&[-0f32, 1.0]));
    for gpu in both_paths().map(with_small_tiles) {
        check_runs(&gpu, &keys, &[4, 1]);
    }
}

#[test]
fn runs_of_floats_are_the_ties_of_a_sort() {
    let [first, second] = both_paths().map(with_small_tiles);
    check_awkward_keys::<f32>(&first);
    check_awkward_keys::<f64>(&second);
}

#[test]
fn arrays_of_floats_and_integers_compare_by_their_bits() {
    let gpu = &with_small_tiles(both_paths()[0]);
    check_runs(gpu, &[[0f32], [-0.0], [f32::NAN], [-f32::NAN], [-f32::NAN]], &[1, 1, 1, 2]);
    check_runs(gpu, &[0, i32::MIN, -1, -2, -2], &[1, 1, 1, 2]);
}
