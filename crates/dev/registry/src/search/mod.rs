//! The cases of the search and the merge. Their keys are normally distributed floats, or random integers below 2^31,
//! which PyTorch can read as signed.

use std::cmp::Ordering;

use rayon::prelude::*;
use upsweep_search::internal::SearchTuning;
use upsweep_search::{Count, Key, Merger, Searcher};

use crate::Depth::{Contracts, Smoke, Tiles};
use crate::Operand::Input;
use crate::inputs::{normal, random, words};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Knobs, Primitive};

pub(crate) const PRIMITIVE: Primitive = Primitive {
    variants: upsweep_search::variants,
    knobs: Some(Knobs::of::<SearchTuning>()),
    cases,
};

fn cases() -> Vec<Case> {
    vec![
        Case::new("search", search).timed(&[24], &["cub", "torch"]).tested(Smoke),
        Case::new("merge", merge).timed(&[25], &["cub"]).tested(Tiles),
        Case::new("search_f32", search_floats).timed(&[24], &[]),
        Case::new("merge_f32", merge_floats).timed(&[25], &[]).tested(Contracts),
        Case::new("merge_pairs", merge_pairs::<1>).tested(Contracts).at(9000),
        Case {
            largest_operand: Box::new(|n| 256 * n),
            shortest: 2,
            ..Case::new("merge_pairs_256_bytes", merge_pairs::<64>).timed(&[18], &[])
        },
        Case::new("search_1000_live", search_few).timed(&[24], &[]),
    ]
}

/// Returns `len` keys of the random stream number `stream`, in order.
fn sorted(stream: u64, len: usize) -> Vec<u32> {
    let mut keys = words(len, |index| random(stream, index) / 2);
    keys.par_sort_unstable();
    keys
}

/// Returns the bits of `len` normally distributed floats in order. They are taken from the random stream at index
/// `first`.
fn sorted_floats(first: usize, len: usize) -> Vec<u32> {
    let mut keys = words(len, |index| normal(first + index));
    keys.par_sort_unstable_by(compare_floats);
    keys
}

fn compare_floats(a: &u32, b: &u32) -> Ordering {
    f32::from_bits(*a).total_cmp(&f32::from_bits(*b))
}

type Compare = fn(&u32, &u32) -> Ordering;

fn search(size: Size) -> Workload {
    let probes = words(size.len, |index| random(1, index) / 2);
    search_of::<u32>(size, sorted(0, size.len), probes, u32::cmp)
}

fn search_floats(size: Size) -> Workload {
    let probes = words(size.len, |index| normal(size.len + index));
    search_of::<f32>(size, sorted_floats(0, size.len), probes, compare_floats)
}

/// Finds the lower bound of each of `probes` among the sorted `keys`.
fn search_of<K: Key>(size: Size, keys: Vec<u32>, probes: Vec<u32>, compare: Compare) -> Workload {
    let place = |index| keys.partition_point(|key| compare(key, &probes[index]).is_lt()) as u32;
    let places = words(size.live, place);
    Workload::new("search", vec![Input(keys), Input(probes), size.output(places, 1)], |on| {
        let searcher = Searcher::<K>::new(on.context)?;
        planned!(on, searcher.lower_bounds(on.words[0], on.words[1], on.words[2]))
    })
}

/// Searches for only the first 1,000 probes, by a count on the GPU.
fn search_few(size: Size) -> Workload {
    let live = size.len.min(1000);
    let mut workload = search(Size { live, ..size });
    workload.operands.push(Input(vec![live as u32]));
    Workload::new("search", workload.operands, |on| {
        let (searcher, count) = (Searcher::<u32>::new(on.context)?, on.words[3]);
        planned!(
            on,
            searcher
                .lower_bounds(on.words[0], on.words[1], on.words[2])
                .count(Count::gpu(count.buffer(), count.offset()))
        )
    })
}

fn merge(size: Size) -> Workload {
    let half = size.len / 2;
    merge_of::<u32>(size, sorted(0, half), sorted(1, size.len - half), u32::cmp)
}

fn merge_floats(size: Size) -> Workload {
    let half = size.len / 2;
    let (a, b) = (sorted_floats(0, half), sorted_floats(half, size.len - half));
    merge_of::<f32>(size, a, b, compare_floats)
}

/// Merges the sorted keys `a` and `b`. The count applies to `a`.
fn merge_of<K: Key>(size: Size, a: Vec<u32>, b: Vec<u32>, compare: Compare) -> Workload {
    let mut merged = [&a[..size.live / 2], &b].concat();
    merged.par_sort_by(compare);
    let workload = Workload::new("merge", vec![Input(a), Input(b), size.output(merged, 1)], |on| {
        let merger = Merger::<K>::new(on.context)?;
        planned!(on, merger.keys(on.words[0], on.words[1], on.words[2]))
    });
    Workload { count: Some(size.live as u32 / 2), ..workload }
}

/// Merges pairs from two inputs with the same keys, so that every key ties and stability shows. A value has `WORDS`
/// words. The count applies to the first input.
fn merge_pairs<const WORDS: usize>(size: Size) -> Workload
where
    [u32; WORDS]: bytemuck::Pod,
{
    let half = size.len / 2;
    let (keys, values) = (sorted(0, half), words(2 * half * WORDS, |index| index as u32));
    let mut order = Vec::from_iter((0..size.live / 2).chain(half..2 * half));
    order.sort_by_key(|&index| keys[index % half]);
    let merged_keys = words(order.len(), |at| keys[order[at] % half]);
    let merged_values =
        words(order.len() * WORDS, |at| values[order[at / WORDS] * WORDS + at % WORDS]);
    let (of_a, of_b) = values.split_at(half * WORDS);
    let inputs = [&keys, of_a, &keys, of_b].map(|it| Input(it.to_vec()));
    let outputs = [size.output(merged_keys, 1), size.output(merged_values, WORDS)];
    let workload =
        Workload::new("merge_pairs", inputs.into_iter().chain(outputs).collect(), |on| {
            let [a, b, output] =
                [0, 2, 4].map(|keys| (on.words[keys], on.elements(keys + 1, WORDS as u64)));
            let merger = Merger::<u32, [u32; WORDS]>::new(on.context)?;
            planned!(on, merger.pairs(a, b, output))
        });
    Workload { count: Some(size.live as u32 / 2), ..workload }
}
