//! Searches and merges of random keys below 2^31, which PyTorch can take as signed.

use rayon::prelude::*;
use upsweep_search::internal::SearchTuning;
use upsweep_search::{Merger, Searcher};

use crate::Depth::{Contracts, Tiles, Tour};
use crate::Operand::Input;
use crate::inputs::{random, words};
use crate::job::{Job, Size, planned};
use crate::{Case, Knobs, Primitive};

pub(crate) const PRIMITIVE: Primitive = Primitive {
    variants: upsweep_search::variants,
    knobs: Some(Knobs::of::<SearchTuning>()),
    cases,
};

fn cases() -> Vec<Case> {
    vec![
        Case::new("search", search).timed(&[24], &["torch"]).tested(Tour),
        Case::new("merge", merge).timed(&[25], &["cub"]).tested(Tiles),
        Case::new("merge_pairs", merge_pairs).tested(Contracts).at(9000),
    ]
}

fn sorted(stream: u64, len: usize) -> Vec<u32> {
    let mut keys = words(len, |index| random(stream, index) / 2);
    keys.par_sort_unstable();
    keys
}

/// As many probes as keys.
fn search(size: Size) -> Job {
    let (keys, probes) = (sorted(0, size.len), words(size.len, |index| random(1, index) / 2));
    let places = words(size.live, |index| keys.partition_point(|&key| key < probes[index]) as u32);
    Job::new("search", vec![Input(keys), Input(probes), size.output(places, 1)], |on| {
        let searcher = Searcher::<u32>::new(on.context)?;
        planned!(on, searcher.lower_bounds(on.words[0], on.words[1], on.words[2]))
    })
}

/// Of two halves. The count is that of the first.
fn merge(size: Size) -> Job {
    let (a, b) = (sorted(0, size.len / 2), sorted(1, size.len - size.len / 2));
    let mut merged = [&a[..size.live / 2], &b].concat();
    merged.par_sort();
    let job = Job::new("merge", vec![Input(a), Input(b), size.output(merged, 1)], |on| {
        let merger = Merger::<u32>::new(on.context)?;
        planned!(on, merger.keys(on.words[0], on.words[1], on.words[2]))
    });
    Job { count: Some(size.live as u32 / 2), ..job }
}

/// Of two equal runs of keys, so that every key ties. The count is that of the first.
fn merge_pairs(size: Size) -> Job {
    let half = size.len / 2;
    let (keys, values) = (sorted(0, half), words(size.len, |index| index as u32));
    let mut order = [&values[..size.live / 2], &values[half..]].concat();
    order.sort_by_key(|&index| keys[index as usize % half]);
    let merged = order.iter().map(|&index| keys[index as usize % half]).collect();
    let inputs = [&keys, &values[..half], &keys, &values[half..]].map(|it| Input(it.to_vec()));
    let operands = inputs.into_iter().chain([merged, order].map(|it| size.output(it, 1))).collect();
    let job = Job::new("merge_pairs", operands, |on| {
        let [a, b, output] = [0, 2, 4].map(|keys| (on.words[keys], on.words[keys + 1]));
        let merger = Merger::<u32>::new(on.context)?;
        planned!(on, merger.pairs(a, b, output))
    });
    Job { count: Some(size.live as u32 / 2), ..job }
}
