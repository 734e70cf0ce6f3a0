//! Tests selections and partitions by every kind of flag and by a predicate, with their options.

use proptest::prelude::*;
use upsweep_scan::{Compaction, Compactor, wgpu};
use upsweep_testkit::{
    Gpu, Maybe, assert_same, both_paths, portable, proptest_config, random_words, run_on_garbage,
};

use crate::reference::{UNTOUCHED, with_small_tiles};

const PREDICATE: &str = "fn predicate(x: vec2u, index: u32, limit: f32) -> bool {
    return f32((x.y ^ index) % 256u) < limit;
}";

#[derive(Clone, Copy, Debug)]
enum Criterion {
    Words,
    Bytes,
    Bits,
    Predicate,
}

#[derive(Clone, Debug)]
struct Case {
    criterion: Criterion,
    len: usize,
    count: usize,
    room: usize,
    /// How many elements in 256 are kept, on average.
    share: u16,
    partitions: bool,
    clamped: bool,
}

fn check(gpu: &Gpu, seed: u64, case: &Case) {
    let &Case { criterion, len, count, share, partitions, clamped, .. } = case;
    let words = random_words(seed, 2 * len);
    let values: &[[u32; 2]] = words.as_chunks().0;
    let is_kept = |index: usize| (values[index][1] ^ index as u32) % 256 < share.into();
    let flag = |index: usize| u8::from(is_kept(index)) << (index % 8);
    let flags: Vec<u8> = match criterion {
        Criterion::Bytes => (0..len).map(flag).collect(),
        Criterion::Bits => {
            Vec::from_iter((0..len).map(flag)).chunks(8).map(|bits| bits.iter().sum()).collect()
        }
        _ => (0..len).flat_map(|index| [0, 0, flag(index), 0]).collect(),
    };
    let room = if partitions { len } else { case.room };
    let (input, flags, limit) =
        (gpu.guarded(values), gpu.guarded(&flags), gpu.guarded(&[f32::from(share)]));
    let (output, indices) =
        (gpu.guarded(&vec![[UNTOUCHED; 2]; room]), gpu.guarded(&vec![UNTOUCHED; room]));
    let (live, kept) = (gpu.guarded(&[count as u32]), gpu.guarded(&[UNTOUCHED]));

    let compactor = Compactor::<[u32; 2]>::new(&gpu.context).unwrap();
    let filter = Compactor::<[u32; 2]>::with_predicate(&gpu.context, PREDICATE).unwrap();
    let (from, to, number) = (input.slice(), output.slice(), kept.slice());
    let compaction = match (criterion, partitions) {
        (Criterion::Predicate, false) => filter.select(from, to, number),
        (Criterion::Predicate, true) => filter.partition(from, to, number),
        (_, false) => compactor.select(from, flags.slice_of(len), to, number),
        (_, true) => compactor.partition(from, flags.slice_of(len), to, number),
    };
    let compaction = match criterion {
        Criterion::Words => compaction,
        Criterion::Bytes => compaction.byte_flags(),
        Criterion::Bits => compaction.bit_flags(),
        Criterion::Predicate => compaction.parameters(limit.slice()),
    };
    let compaction = compaction.with_indices(indices.slice()).when(clamped, Compaction::clamped);
    run_on_garbage!(gpu, compaction.count(live.count())).unwrap();

    let (mut order, rest): (Vec<_>, Vec<_>) =
        (0..len.min(count)).partition(|&index| is_kept(index));
    let what = format!("{gpu}, {case:?}");
    assert_eq!(kept.read(), [order.len().min(if clamped { room } else { len }) as u32], "{what}");
    order.extend(rest.into_iter().filter(|_| partitions));
    let places = || (0..room).map(|place| order.get(place));
    assert_same(
        &output.read(),
        &Vec::from_iter(places().map(|it| it.map_or([UNTOUCHED; 2], |&at| values[at]))),
        &what,
    );
    assert_same(
        &indices.read(),
        &Vec::from_iter(places().map(|it| it.map_or(UNTOUCHED, |&at| at as u32))),
        &what,
    );
}

fn any_case() -> impl Strategy<Value = Case> {
    let criteria = vec![Criterion::Words, Criterion::Bytes, Criterion::Bits, Criterion::Predicate];
    let shares = vec![0, 1, 128, 255, 256];
    let sizes = (0..9000usize, 0..14_000usize, 0..6000usize);
    (prop::sample::select(criteria), sizes, prop::sample::select(shares), any::<[bool; 2]>())
        .prop_map(|(criterion, (len, count, room), share, [partitions, clamped])| Case {
            criterion,
            len,
            count,
            room,
            share,
            partitions,
            clamped,
        })
}

proptest! {
    #![proptest_config(proptest_config!(48))]

    #[test]
    fn any_criterion_count_and_room(seed: u64, case in any_case()) {
        for gpu in both_paths().map(with_small_tiles) {
            check(&gpu, seed, &case);
        }
    }
}

/// With fast math, a predicate that uses floats takes two passes.
#[test]
fn where_math_is_fast_the_count_is_clamped_too() {
    let gpu = with_small_tiles(&portable().with_backend(wgpu::Backend::Metal));
    for len in [0, 1, 5000] {
        for partitions in [false, true] {
            let criterion = Criterion::Predicate;
            check(
                &gpu,
                1,
                &Case {
                    criterion,
                    len,
                    count: len,
                    room: 900,
                    share: 128,
                    partitions,
                    clamped: true,
                },
            );
        }
    }
}

/// Partitions elements of `N` words, of which `share` in 256 are kept.
fn check_partition<const N: usize>(gpu: &Gpu, seed: u64, len: usize, count: usize, share: u32) {
    let words = random_words(seed, N * len);
    let values: &[[u32; N]] = words.as_chunks().0;
    let is_kept = |value: &[u32; N]| value[0] % 256 < share;
    let flags: Vec<u32> = values.iter().map(|value| is_kept(value).into()).collect();
    let (input, flags) = (gpu.guarded(values), gpu.guarded(&flags));
    let output = gpu.guarded(&vec![[UNTOUCHED; N]; len]);
    let (live, kept) = (gpu.guarded(&[count as u32]), gpu.guarded(&[UNTOUCHED]));
    let compactor = Compactor::<[u32; N]>::new(&gpu.context).unwrap();
    let partition = compactor.partition(input.slice(), flags.slice(), output.slice(), kept.slice());
    run_on_garbage!(gpu, partition.count(live.count())).unwrap();

    let (mut expected, rest): (Vec<_>, Vec<_>) =
        values.iter().copied().take(count).partition(is_kept);
    assert_eq!(kept.read(), [expected.len() as u32], "{gpu}");
    expected.extend(rest);
    expected.resize(len, [UNTOUCHED; N]);
    assert_same(&output.read(), &expected, gpu);
}

proptest! {
    #![proptest_config(proptest_config!(24))]

    /// Elements of one word and wide ones are each stored in a way of their own.
    #[test]
    fn partitions_of_narrow_and_wide_elements(
        seed: u64,
        len in 0..9000usize,
        count in 0..14_000usize,
        share in prop::sample::select(vec![0, 1, 100, 255, 256]),
    ) {
        for gpu in both_paths() {
            check_partition::<1>(gpu, seed, len, count, share);
        }
        check_partition::<5>(portable(), seed, len, count, share);
    }
}

#[test]
fn a_predicate_lists_indices_alone() {
    let gpu = portable();
    let filter = Compactor::<i32>::with_predicate(
        &gpu.context,
        "fn predicate(x: i32) -> bool { return x < 0; }",
    )
    .unwrap();
    let (values, list, kept) =
        (gpu.guarded(&[1, -1, 0, -5]), gpu.guarded(&[9u32; 3]), gpu.guarded(&[9u32]));
    gpu.run(&filter.indices(values.slice(), list.slice(), kept.slice()).plan().unwrap());
    assert_eq!((list.read(), kept.read()), (vec![1, 3, 9], vec![2]));
}
