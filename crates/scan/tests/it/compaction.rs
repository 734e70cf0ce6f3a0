//! Tests `select`, `indices`, `unique`, `run_lengths` and `run_numbers` against the CPU.

use proptest::prelude::*;
use upsweep_scan::{Compaction, Compactor};
use upsweep_testkit::{
    Gpu, Guarded, assert_same, both_paths, proptest_config, random_words, run_on_garbage,
};

use crate::reference::{UNTOUCHED, with_small_tiles};

#[track_caller]
fn assert_filled<const N: usize>(
    output: &Guarded<[u32; N]>,
    mut expected: Vec<[u32; N]>,
    gpu: &Gpu,
) {
    let output = output.read();
    expected.resize(output.len(), [UNTOUCHED; N]);
    assert_same(&output, &expected, gpu);
}

/// Checks every compaction on `len` values, with outputs of `room` elements. One flag in 2^`sparsity` is set.
pub(crate) fn check<const N: usize>(
    gpu: &Gpu,
    seed: u64,
    len: usize,
    count: usize,
    room: usize,
    sparsity: u32,
) {
    let flags: Vec<_> = random_words(seed, len)
        .iter()
        .map(|&word| word * u32::from(word.trailing_zeros() >= sparsity))
        .collect();
    // The value changes at each set flag, in just one of its words, so that runs must be compared word by word.
    let values: Vec<[u32; N]> = (flags.iter())
        .scan([0; N], |value, &flag| {
            value[(flag >> 20) as usize % N] ^= flag;
            Some(*value)
        })
        .collect();
    let compactor = Compactor::<[u32; N]>::new(&gpu.context).unwrap();
    let (on_gpu, flags_on_gpu) = (gpu.guarded(&values), gpu.guarded(&flags));
    let (live, kept) = (gpu.guarded(&[count as u32]), gpu.guarded(&[UNTOUCHED]));
    let run = |compaction: Compaction<'_>| {
        let compaction = compaction.count(live.count());
        run_on_garbage!(gpu, compaction).unwrap();
        kept.read()[0] as usize
    };
    let outputs =
        || (gpu.guarded(&vec![[UNTOUCHED; N]; room]), gpu.guarded(&vec![[UNTOUCHED]; room]));

    let (output, numbers) = outputs();
    let chosen: Vec<_> = (0..len.min(count)).filter(|&index| flags[index] != 0).collect();
    assert_eq!(
        run(compactor.select(on_gpu.slice(), flags_on_gpu.slice(), output.slice(), kept.slice())),
        chosen.len()
    );
    assert_filled(&output, chosen.iter().map(|&index| values[index]).collect(), gpu);
    assert_eq!(
        run(compactor.indices(flags_on_gpu.slice(), numbers.slice(), kept.slice())),
        chosen.len()
    );
    assert_filled(&numbers, chosen.iter().map(|&index| [index as u32]).collect(), gpu);

    let (output, numbers) = outputs();
    let runs: Vec<_> = values[..len.min(count)].chunk_by(PartialEq::eq).collect();
    assert_eq!(
        run(compactor.run_lengths(on_gpu.slice(), output.slice(), numbers.slice(), kept.slice())),
        runs.len()
    );
    assert_filled(&output, runs.iter().map(|run| run[0]).collect(), gpu);
    assert_filled(&numbers, runs.iter().map(|run| [run.len() as u32]).collect(), gpu);

    let (output, _) = outputs();
    assert_eq!(run(compactor.unique(on_gpu.slice(), output.slice(), kept.slice())), runs.len());
    assert_filled(&output, runs.iter().map(|run| run[0]).collect(), gpu);

    let numbers = gpu.guarded(&vec![[UNTOUCHED]; len]);
    assert_eq!(
        run(compactor.run_numbers(on_gpu.slice(), numbers.slice(), kept.slice())),
        runs.len()
    );
    assert_filled(
        &numbers,
        runs.iter().zip(0..).flat_map(|(run, number)| vec![[number]; run.len()]).collect(),
        gpu,
    );
}

proptest! {
    #![proptest_config(proptest_config!(24))]

    #[test]
    fn any_count_room_and_density(
        seed: u64,
        len in 0..6000usize,
        count in 0..9000usize,
        room in 0..3000usize,
        sparsity in 0..10u32,
    ) {
        for gpu in both_paths().map(with_small_tiles) {
            check::<3>(&gpu, seed, len, count, room, sparsity);
        }
    }
}

#[test]
fn full_tiles_with_the_fallback_forced() {
    for gpu in both_paths() {
        let (gpu, fallbacks) = gpu.with_stalls(3);
        check::<1>(&gpu, 5, 300_000, 300_000, 300_000, 1);
        assert!(gpu.read::<u32>(&fallbacks)[0] > 0);
    }
}

#[test]
fn empty_and_sliced_inputs() {
    for gpu in both_paths() {
        let gpu = with_small_tiles(
            &gpu.with_limits(|limits| limits.max_compute_workgroups_per_dimension = 2),
        );
        for (len, count) in [(0, 0), (1, 1), (900, 0), (3000, 2999)] {
            check::<3>(&gpu, 6, len, count, len, 1);
        }
    }
}
