//! Tests expansion, from counts to owners and ranks, against the CPU.

use proptest::prelude::*;
use upsweep_scan::{Expander, Expansion};
use upsweep_testkit::{
    Gpu, Maybe, Rng, assert_same, both_paths, portable, proptest_config, run_on_garbage,
};

use crate::reference::UNTOUCHED;

fn check(gpu: &Gpu, counts: &[u32], live: usize, room: usize, [clamped, has_ranks]: [bool; 2]) {
    let [owners, ranks] = [(); 2].map(|()| gpu.guarded(&vec![UNTOUCHED; room]));
    let (input, total, count) =
        (gpu.guarded(counts), gpu.guarded(&[UNTOUCHED]), gpu.guarded(&[live as u32]));
    let expander = Expander::new(&gpu.context).unwrap();
    let expansion = expander
        .expand(input.slice(), owners.slice(), total.slice())
        .when(has_ranks, |it| it.ranks(ranks.slice()))
        .when(clamped, Expansion::clamped);
    run_on_garbage!(gpu, expansion.count(count.count())).unwrap();

    let counts = &counts[..live.min(counts.len())];
    let outputs =
        (0..).zip(counts).flat_map(|(owner, &count)| (0..count).map(move |rank| (owner, rank)));
    let (expected_owners, expected_ranks): (Vec<_>, Vec<_>) =
        outputs.chain(std::iter::repeat((UNTOUCHED, UNTOUCHED))).take(room).unzip();
    assert_same(&owners.read(), &expected_owners, gpu);
    assert_same(
        &ranks.read(),
        &if has_ranks { expected_ranks } else { vec![UNTOUCHED; room] },
        gpu,
    );
    let sum = counts.iter().copied().fold(0, u32::saturating_add);
    assert_eq!(total.read(), [if clamped { sum.min(room as u32) } else { sum }], "{gpu}");
}

proptest! {
    #![proptest_config(proptest_config!(48))]

    #[test]
    fn any_counts_and_room(
        seed: u64,
        len in 0..6000usize,
        live in 0..9000usize,
        room in 0..40_000usize,
        sparsity in 0..12u32,
        bits in 0..16u32,
        options: [bool; 2],
    ) {
        let mut rng = Rng::with_seed(seed);
        let count = |_| u32::from(rng.u32(..1 << sparsity) == 0) * rng.u32(..=1 << bits);
        let counts: Vec<_> = (0..len).map(count).collect();
        for gpu in both_paths() {
            check(gpu, &counts, live, room, options);
        }
    }
}

#[test]
fn a_sum_past_u32_stops_there_and_the_first_outputs_are_right() {
    let mut counts = vec![1; 5000];
    counts[2000..2003].fill(u32::MAX - 5);
    counts[4000] = 1 << 31;
    for gpu in both_paths() {
        check(gpu, &counts, 5000, 30_000, [false, true]);
    }
}

#[test]
fn outputs_that_end_with_a_chunk_and_no_owners_at_all() {
    let gpu = portable().with_limits(|limits| limits.max_compute_workgroups_per_dimension = 3);
    for (counts, room) in [(vec![8; 4096], 1 << 15), (vec![], 10), (vec![3], 0)] {
        check(&gpu, &counts, counts.len(), room, [true, true]);
    }
}
