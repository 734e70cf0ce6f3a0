//! Searches and merges of random keys below 2^31, which PyTorch can take as signed.

use rayon::prelude::*;
use upsweep_search::internal::SearchTuning;
use upsweep_search::{Merger, Searcher};

use crate::Depth::{Tiles, Tour};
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
