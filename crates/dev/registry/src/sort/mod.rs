//! The cases of the sort, and of the steps that follow it.

mod after;
mod distributions;
mod floats;
mod ordinals;
mod real_keys;
mod routes;
mod second_buffers;
mod segments;
mod shapes;

use rayon::prelude::*;
pub use real_keys::{mesh_case, splat_cases};
use upsweep_radix_sort::internal::{BucketTuning, SortTuning};
use upsweep_radix_sort::{Count, Key, Sorter};
use upsweep_testkit::clustered::{DISTRIBUTIONS, ascending};

use crate::Depth::{Contracts, Smoke};
use crate::Operand::{self, InPlace, Input};
use crate::case::EVERY_SIZE;
use crate::inputs::{random, random_words, words};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Knobs, Primitive};
use second_buffers::{sort_keys, sort_pairs};

pub(crate) const PRIMITIVE: Primitive = Primitive {
    variants: upsweep_radix_sort::variants,
    knobs: Some(Knobs::of::<SortTuning>()),
    cases,
};

/// The bucket routes have a tuning of their own. Their variants and cases are among the sort's.
pub(crate) const BUCKET_ROUTES: Primitive = Primitive {
    variants: |_| Vec::new(),
    knobs: Some(Knobs::of::<BucketTuning>()),
    cases: Vec::new,
};

/// One element in this many is live in the counted sort.
const CAPACITY_PER_LIVE: usize = 256;

fn cases() -> Vec<Case> {
    let everyone = &["copy", "cub", "lampshade", "wgpu_sort"];
    let random_pairs = |size: Size| pairs(size, random_words(size.len));
    let random_argsort = |size: Size| argsort(size, random_words(size.len));
    let largest = |size: Size| {
        keys(Size { len: size.len - 1, live: size.len - 1, ..size }).second_buffers(false)
    };
    let pairs_in_place = |size: Size| pairs(size, random_words(size.len)).second_buffers(false);
    let mut cases = vec![
        Case::new("sort_keys_u32", keys).timed(EVERY_SIZE, everyone).tested(Smoke).at(1001),
        Case::new("sort_pairs_u32", random_pairs).timed(EVERY_SIZE, everyone).tested(Contracts),
        Case::new("sort_pairs_u32_in_place", pairs_in_place).timed(&[20, 24], &[]),
        Case::new("argsort_u32", random_argsort)
            .timed(&[16, 20, 22, 24], &["cub"])
            .tested(Contracts),
        Case {
            largest_operand: Box::new(|n| 8 * n),
            ..Case::new("sort_keys_u64", wide_keys).timed(&[24], &["cub"]).tested(Smoke).at(25_000)
        },
        Case::new("sort_pairs_u32_bits16", low_bits).timed(&[24], &["cub"]),
        Case::new("sort_pairs_u32_counted", counted).timed(&[24], &[]),
        Case {
            shortest: 1024,
            ..Case::new("argsort_u32_live_1000", few_live_integers).timed(&[24], &[])
        },
        Case {
            shortest: 1024,
            ..Case::new("argsort_f32_live_1000", few_live_floats).timed(&[20, 24], &[])
        },
        Case {
            largest_operand: Box::new(|n| 4 * (n - 1)),
            on_request: true,
            ..Case::new("sort_keys_u32_largest", largest).timed(&[29], &[])
        },
        distribution("low16", |index| random(0, index) & 0xffff),
        distribution("sorted", ascending),
        distribution("reversed", |index| !ascending(index)),
        distribution("equal", |_| random(0, 0)),
        distribution("few", |index| random(1, random(0, index) as usize % 16)),
    ];
    cases.extend(real_keys::cloud_cases());
    cases.extend(DISTRIBUTIONS.map(|(name, key)| distribution(name, key)));
    cases.extend([32, 1024, 1 << 16].map(|width| {
        let case = Case::new(format!("sort_rows_{width}"), move |size| rows(size, width));
        Case { shortest: width, ..case.timed(&[24], &["cub"]) }
    }));
    cases.extend([
        Case::new("argsort_f16", ordinals::argsort_f16)
            .timed(&[24], &["torch"])
            .tested(Smoke)
            .at(20_002),
        Case {
            shortest: 1024,
            ..Case::new("sort_columns_1024", |size| ordinals::columns(size, 1024)).timed(&[24], &[])
        },
        Case::new("argsort_to_i64", ordinals::argsort_to_i64).tested(Contracts).at(9000),
        Case::new("sort_of_columns", |size| ordinals::columns(size, 30)).tested(Contracts).at(9000),
        Case::new("sort_of_rows", |size| rows(size, 300)).tested(Smoke).at(12_000),
        Case::new("sort_of_records", records).tested(Contracts).at(900),
        Case::new("gather", after::gather).tested(Contracts),
        Case::new("gather_u8", after::gather_u8).timed(&[24], &["torch"]).tested(Smoke).at(100_004),
        Case::new("sort_keys_u8", ordinals::keys_u8)
            .timed(&[24], &["cub"])
            .tested(Contracts)
            .at(100_004),
        Case::new("argsort_u8", ordinals::argsort_u8).timed(&[24], &["torch"]),
        Case::new("key_ranges", after::key_ranges).tested(Contracts),
    ]);
    cases.extend(
        [
            floats::cases(),
            distributions::cases(),
            routes::cases(),
            segments::cases(),
            shapes::cases(),
        ]
        .into_iter()
        .flatten(),
    );
    cases.extend(Case::on_host("sort", 20, pairs_in_place));
    cases
}

fn distribution(name: &str, key: impl Fn(usize) -> u32 + Sync + 'static) -> Case {
    let workload = move |size: Size| pairs(size, words(size.len, &key));
    Case::new(format!("sort_pairs_u32_{name}"), workload).timed(&[24], &["cub"])
}

/// Returns an operand of random keys that are sorted in place. `sort` is the reference for their live words.
fn sorted(size: Size, key_words: usize, sort: impl FnOnce(&mut [u32])) -> Operand {
    let (before, mut after) =
        (random_words(key_words * size.len), random_words(key_words * size.len));
    sort(&mut after[..key_words * size.live]);
    InPlace { before, after }
}

fn keys(size: Size) -> Workload {
    keys_only(size, random_words(size.len))
}

fn keys_only(size: Size, before: Vec<u32>) -> Workload {
    let mut after = before.clone();
    after[..size.live].par_sort_unstable();
    Workload::new("sort_keys", vec![InPlace { before, after }], |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sort_keys(&sorter, on))
    })
    .second_buffers(true)
}

fn wide_keys(size: Size) -> Workload {
    let sort = |words: &mut [u32]| {
        words.as_chunks_mut().0.par_sort_unstable_by_key(|&[low, high]| (high, low))
    };
    Workload::new("sort_keys_u64", vec![sorted(size, 2, sort)], |on| {
        let sorter = Sorter::<u64>::new(on.context)?;
        planned!(on, sort_keys(&sorter, on))
    })
    .second_buffers(true)
}

fn records(size: Size) -> Workload {
    let sort = |words: &mut [u32]| words.as_chunks_mut().0.sort_by_key(|&[key, _]| key % 16);
    Workload::new("sort_records", vec![sorted(size, 2, sort)], |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.records(on.elements(0, 2)).bits(0..4))
    })
}

fn rows(size: Size, width: usize) -> Workload {
    let sort = |keys: &mut [u32]| keys.par_chunks_mut(width).for_each(<[u32]>::sort_unstable);
    let workload = Workload::new("sort_rows", vec![sorted(size, 1, sort)], move |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sort_keys(&sorter, on).rows(width))
    })
    .second_buffers(true);
    Workload { width, ..workload }
}

/// Returns the keys and their indices, with the first `live` in the stable order of `rank`.
fn by_rank(keys: &[u32], live: usize, rank: impl Fn(u32) -> u32 + Sync) -> [Vec<u32>; 2] {
    let ranked = |(index, &key): (usize, &u32)| (u64::from(rank(key)) << 32) | index as u64;
    let mut order: Vec<u64> = keys.par_iter().enumerate().map(ranked).collect();
    order[..live].par_sort_unstable();
    let indices = words(keys.len(), |at| order[at] as u32);
    [words(keys.len(), |at| keys[indices[at] as usize]), indices]
}

/// Returns the operands for a sort in place of `keys` by the bits in `mask`, with their indices as values.
fn pair_operands(keys: Vec<u32>, live: usize, mask: u32) -> Vec<Operand> {
    let [sorted, after] = by_rank(&keys, live, |key| key & mask);
    let indices = InPlace { before: words(keys.len(), |index| index as u32), after };
    vec![InPlace { before: keys, after: sorted }, indices]
}

fn pairs(size: Size, keys: Vec<u32>) -> Workload {
    Workload::new("sort_pairs", pair_operands(keys, size.live, u32::MAX), |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sort_pairs(&sorter, on))
    })
    .second_buffers(true)
}

fn low_bits(size: Size) -> Workload {
    Workload::new(
        "sort_pairs_bits16",
        pair_operands(random_words(size.len), size.live, 0xffff),
        |on| {
            let sorter = Sorter::<u32>::new(on.context)?;
            planned!(on, sort_pairs(&sorter, on).bits(0..16))
        },
    )
    .second_buffers(true)
}

fn counted(size: Size) -> Workload {
    let live = size.len / CAPACITY_PER_LIVE;
    let mut operands = pair_operands(random_words(size.len), live, u32::MAX);
    operands.push(Input(vec![live as u32]));
    Workload::new("sort_pairs_counted", operands, |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.pairs(on.words[0], on.words[1]).count(Count::from(on.words[2])))
    })
}

/// Returns four operands: `keys`, an output for them, their indices, and an output for those.
fn with_outputs(size: Size, keys: Vec<u32>, rank: impl Fn(u32) -> u32 + Sync) -> Vec<Operand> {
    let [sorted, order] = by_rank(&keys[..size.live], size.live, rank).map(|it| size.output(it, 1));
    vec![Input(keys), sorted, Input(words(size.len, |index| index as u32)), order]
}

fn argsort(size: Size, keys: Vec<u32>) -> Workload {
    argsort_by_bits(size, keys, u32::BITS)
}

/// Returns an argsort of `keys` that are below 2^`bits`, and tells the sort so.
fn argsort_by_bits(size: Size, keys: Vec<u32>, bits: u32) -> Workload {
    let [_, order] = by_rank(&keys[..size.live], size.live, |key| key);
    let workload = Workload::new("argsort", vec![Input(keys), size.output(order, 1)], move |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        let sort = sorter.argsort(on.words[0], on.words[1]);
        planned!(on, if bits < u32::BITS { sort.bits(0..bits) } else { sort })
    });
    Workload { width: bits as usize, ..workload }
}

fn few_live_integers(size: Size) -> Workload {
    few_live::<u32>(size, random_words(size.len))
}

/// The keys are positive, so their bits order as they do.
fn few_live_floats(size: Size) -> Workload {
    few_live::<f32>(size, words(size.len, |index| (random(0, index) as f32 + 1.0).to_bits()))
}

/// An argsort with a count on the GPU, of which only 1,000 keys are live.
fn few_live<K: Key>(size: Size, keys: Vec<u32>) -> Workload {
    const LIVE: usize = 1000;
    let [_, mut after] = by_rank(&keys[..LIVE], LIVE, |key| key);
    after.resize(size.len, u32::MAX);
    let indices = InPlace { before: vec![u32::MAX; size.len], after };
    Workload::new("argsort_few_live", vec![Input(keys), indices, Input(vec![LIVE as u32])], |on| {
        let sorter = Sorter::<K>::new(on.context)?;
        planned!(on, sorter.argsort(on.words[0], on.words[1]).count(Count::from(on.words[2])))
    })
}
