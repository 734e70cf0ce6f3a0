//! The cases of top-k, quantiles and the sampler, all on `f32`.

mod sampling;

use rayon::prelude::*;
use upsweep_top_k::internal::TopKTuning;
use upsweep_top_k::{QuantileMethod, Sampling, TopK};

use crate::Depth::{Contracts, Smoke, Tiles};
use crate::Operand::{Input, Output};
use crate::inputs::{normal, random, words};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Knobs, Primitive};

pub(crate) const PRIMITIVE: Primitive =
    Primitive { variants: upsweep_top_k::variants, knobs: Some(Knobs::of::<TopKTuning>()), cases };

/// The length of a row of logits, which is about that of a large language model's vocabulary.
const VOCABULARY: usize = 1 << 17;
/// The vocabulary of the Qwen models, which is no power of two.
const QWEN_VOCABULARY: usize = 151_936;
/// The width that makes all the elements one row.
const WHOLE: usize = usize::MAX;

/// Settings with which a draw takes every step.
const ALL_FILTERS: Sampling = Sampling { temperature: 0.8, top_k: 50, top_p: 0.9, min_p: 0.05 };

/// A function that gives the bits of the key at an index.
type Key = fn(usize) -> u32;

fn cases() -> Vec<Case> {
    let kinds: [(&str, Key); 3] = [
        ("", normal),
        ("_equal", |_| 1f32.to_bits()),
        // One key in a hundred differs from the rest, and only in its last bits.
        ("_nearly_equal", |index| {
            1f32.to_bits() + random(0, index).is_multiple_of(100) as u32 * (random(1, index) % 16)
        }),
    ];
    let shapes: [(usize, usize, &[u32]); 4] = [
        (50, VOCABULARY, &[17, 23]),
        (2048, VOCABULARY, &[23]),
        (1024, WHOLE, &[24]),
        (8, 256, &[24]),
    ];
    let mut cases = Vec::new();
    for (suffix, key) in kinds {
        cases.extend(shapes.map(|(k, width, sizes)| {
            let case =
                Case::new(format!("top_k_{k}{suffix}"), move |size| largest(size, key, k, width));
            // CUB's top-k takes only one row.
            let rivals: &[_] = if width == WHOLE { &["cub", "torch"] } else { &["torch"] };
            Case { shortest: k, ..case.timed(sizes, rivals) }
        }));
        cases.push(
            Case::new(format!("median{suffix}"), move |size| median(size, key, WHOLE))
                .timed(&[24], &["torch"]),
        );
    }
    cases.extend([
        // Medians of long rows take one workgroup each, and those of short rows share one.
        Case::new("median_rows_8192", |size| median(size, normal, 8192)).timed(&[24], &[]),
        Case::new("median_rows_32", |size| median(size, normal, 32)).timed(&[24], &[]),
        Case::new("top_k", |size| largest(size, normal, 50, WHOLE)).tested(Tiles),
        Case::new("top_k_of_rows", |size| largest(size, normal, 8, 300)).tested(Smoke).at(12_000),
        Case::new("top_k_of_many", |size| largest(size, normal, 20_000, WHOLE)).tested(Contracts),
        Case::new("median_of_all", |size| median(size, normal, WHOLE)).tested(Smoke),
        Case::new("percentiles", |size| percentiles(size, WHOLE))
            .timed(&[24], &[])
            .tested(Contracts),
        in_rows("percentiles_rows_1024", 1024, &[24], percentiles),
        in_rows("median_rows_1025", 1025, &[24], |size, width| median(size, normal, width)),
        in_rows("top_k_100_rows_1025", 1025, &[24], |size, width| {
            largest(size, normal, 100, width)
        }),
        Case::new("percentiles_of_rows", |size| percentiles(size, 300)).tested(Smoke).at(12_000),
        Case::new("median_linear", |size| linear_median(size, WHOLE)).timed(&[24], &[]),
        in_rows("median_linear_rows_32", 32, &[24], linear_median),
        Case::new("median_linear_of_rows", |size| linear_median(size, 300))
            .tested(Smoke)
            .at(12_000),
        Case::new("sample_top_p", |size| top_p(size, VOCABULARY)).timed(&[17, 23], &["torch"]),
        in_rows("sample_rows_16", 16, &[24], top_p),
        in_rows("sample_rows_256", 256, &[24], top_p),
        in_rows("sample_rows_5000", 5000, &[24], top_p),
        // These sizes have room for 1 row, for 6 and for 55.
        in_rows("sample_vocabulary_top_p", QWEN_VOCABULARY, &[18, 20, 23], top_p),
        in_rows("sample_vocabulary_all_filters", QWEN_VOCABULARY, &[18, 20, 23], |size, width| {
            sampling::draw(size, width, ALL_FILTERS)
        }),
        in_rows("sample_step_vocabulary", QWEN_VOCABULARY, &[18, 20, 23], |size, width| {
            sampling::step(size, width, width - 271)
        }),
        Case::new("sample_step", |size| sampling::step(size, 5001, 4990)).tested(Smoke).at(20_004),
        Case::new("sample", |size| top_p(size, 5001)).tested(Tiles).at(20_004),
        Case::new("sample_of_short_rows", |size| top_p(size, 100)).tested(Smoke).at(12_000),
        Case::new("sample_of_one_row", |size| sampling::draw(size, WHOLE, ALL_FILTERS))
            .tested(Tiles),
    ]);
    cases
}

/// Makes a timed case of as many whole rows of `width` elements as each size has room for.
fn in_rows(name: &str, width: usize, sizes: &[u32], workload: fn(Size, usize) -> Workload) -> Case {
    let case = Case::new(name, move |size| {
        let len = size.len / width * width;
        workload(Size { len, live: size.live.min(len), ..size }, width)
    });
    Case { shortest: width, ..case.timed(sizes, &[]) }
}

fn top_p(size: Size, width: usize) -> Workload {
    sampling::draw(size, width, Sampling { top_p: 0.9, ..Default::default() })
}

/// Returns the indices of the `k` largest keys in `row`, the largest first. Of equal keys the earlier comes first.
fn ranked(row: &[u32], k: usize) -> Vec<u32> {
    let key = |index: u32| f32::from_bits(row[index as usize]);
    let order = |&a: &u32, &b: &u32| key(b).total_cmp(&key(a)).then(a.cmp(&b));
    let mut indices: Vec<u32> = (0..row.len() as u32).collect();
    if k < row.len() {
        indices.select_nth_unstable_by(k, order);
        indices.truncate(k);
    }
    indices.sort_unstable_by(order);
    indices
}

fn largest(size: Size, key: Key, k: usize, width: usize) -> Workload {
    let (keys, width) = (words(size.len, key), width.min(size.len));
    let mut outputs = [0; 2].map(|_| vec![size.blank; size.len / width * k]);
    let picked: Vec<_> = keys[..size.live].par_chunks(width).map(|row| ranked(row, k)).collect();
    for (row, indices) in picked.into_iter().enumerate() {
        for (slot, index) in (row * k..).zip(indices) {
            (outputs[0][slot], outputs[1][slot]) = (keys[row * width + index as usize], index);
        }
    }
    let [values, indices] = outputs.map(Output);
    let workload = Workload::new("top_k", vec![Input(keys), values, indices], move |on| {
        let top_k = TopK::<f32>::new(on.context)?;
        planned!(on, top_k.largest(on.words[0], k, on.words[1], on.words[2]).rows(width))
    });
    Workload { width, ..workload }
}

fn median(size: Size, key: Key, width: usize) -> Workload {
    let (keys, width) = (words(size.len, key), width.min(size.len));
    let middle = |row: &[u32]| {
        let mut live: Vec<f32> = bytemuck::pod_collect_to_vec(row);
        live.select_nth_unstable_by((row.len() - 1) / 2, f32::total_cmp).1.to_bits()
    };
    let mut middles: Vec<u32> = keys[..size.live].par_chunks(width).map(middle).collect();
    middles.resize(size.len / width, size.blank);
    Workload::new("median", vec![Input(keys), Output(middles)], move |on| {
        let top_k = TopK::<f32>::new(on.context)?;
        planned!(on, top_k.median(on.words[0], on.words[1]).rows(width))
    })
}

/// The median of each row, which is the mean of the middle two keys if their number is even.
fn linear_median(size: Size, width: usize) -> Workload {
    let (keys, width) = (words(size.len, normal), width.min(size.len));
    let middle = |row: &[u32]| {
        let mut live: Vec<f32> = bytemuck::pod_collect_to_vec(row);
        let [low, high] = [row.len() - 1, row.len()]
            .map(|it| f64::from(*live.select_nth_unstable_by(it / 2, f32::total_cmp).1));
        (low.midpoint(high) as f32).to_bits()
    };
    let mut middles: Vec<u32> = keys[..size.live].par_chunks(width).map(middle).collect();
    middles.resize(size.len / width, size.blank);
    Workload::new("median_linear", vec![Input(keys), Output(middles)], move |on| {
        let top_k = TopK::<f32>::new(on.context)?;
        planned!(
            on,
            top_k.median(on.words[0], on.words[1]).method(QuantileMethod::Linear).rows(width)
        )
    })
}

/// The 99 quantiles from 0.01 to 0.99 of each row.
fn percentiles(size: Size, width: usize) -> Workload {
    let (keys, width) = (words(size.len, normal), width.min(size.len));
    let fractions = Vec::from_iter((1..100).map(|percent| f64::from(percent) / 100.0));
    let of_row = |row: &[u32]| {
        let mut sorted: Vec<f32> = bytemuck::pod_collect_to_vec(row);
        sorted.par_sort_unstable_by(f32::total_cmp);
        let last = (row.len() - 1) as f64;
        Vec::from_iter(fractions.iter().map(|it| sorted[(it * last) as usize].to_bits()))
    };
    let mut results: Vec<u32> = keys[..size.live].par_chunks(width).flat_map_iter(of_row).collect();
    results.resize(size.len / width * fractions.len(), size.blank);
    Workload::new("quantiles", vec![Input(keys), Output(results)], move |on| {
        let top_k = TopK::<f32>::new(on.context)?;
        planned!(on, top_k.quantiles(on.words[0], &fractions, on.words[1]).rows(width))
    })
}
