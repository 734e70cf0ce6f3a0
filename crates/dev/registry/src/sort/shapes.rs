//! Sorts whose shape is awkward: wide values, and lines of lengths that fit no tile evenly.

use rayon::prelude::*;
use upsweep_radix_sort::Sorter;
use upsweep_testkit::{Maybe, Ordered};

use super::{after, by_rank, ordinals};
use crate::Case;
use crate::Depth::{Contracts, Smoke};
use crate::Operand::{InPlace, Input};
use crate::inputs::{normal, random, random_words, words};
use crate::workload::{Size, Workload, planned};

pub(super) fn cases() -> Vec<Case> {
    let wide = |name: &str, words: u64, workload: fn(Size) -> Workload| Case {
        largest_operand: Box::new(move |n| 4 * words * n),
        ..Case::new(name, workload).timed(&[22], &[])
    };
    let mut cases = vec![
        wide("sort_values_12_bytes", 3, |size| wide_values::<3>(size, false)),
        wide("sort_values_32_bytes", 8, |size| wide_values::<8>(size, false)),
        wide("sort_values_64_bytes", 16, |size| wide_values::<16>(size, false)),
        wide("sort_values_32_bytes_to_outputs", 8, |size| wide_values::<8>(size, true)),
        wide("sort_values_64_bytes_to_outputs", 16, |size| wide_values::<16>(size, true)),
        wide("sort_records_64_bytes", 16, wide_records),
        Case::new("sort_of_wide_values", |size| wide_values::<8>(size, false))
            .tested(Contracts)
            .at(15_000),
        Case {
            largest_operand: Box::new(|n| 8 * n),
            ..Case::new("key_ranges_dense", after::dense_key_ranges).timed(&[24], &[])
        },
        Case::new("sort_of_float_rows", |size| float_rows(size, 2100)).tested(Smoke).at(10_500),
        Case::new("sort_keys_u16", ordinals::keys_u16).timed(&[24], &[]),
        Case {
            shortest: 1 << 14,
            ..Case::new("sort_columns_16384", |size| ordinals::columns(size, 1 << 14))
                .timed(&[24], &[])
        },
    ];
    cases.extend([1153, 2049, 4609, 9217].map(|width| {
        Case {
            shortest: width,
            ..Case::new(format!("sort_rows_{width}_f32"), move |size| float_rows(size, width))
                .timed(&[24], &[])
        }
    }));
    cases
}

/// Returns random elements of `width` words, and the same elements in `order`.
fn moved(order: &[u32], width: usize) -> [Vec<u32>; 2] {
    let len = order.len() * width;
    let origin = |at: usize| order[at / width] as usize * width + at % width;
    [words(len, |at| random(1, at)), words(len, |at| random(1, origin(at)))]
}

/// A sort of random keys with values of `WORDS` words, in place or into outputs.
fn wide_values<const WORDS: usize>(size: Size, has_outputs: bool) -> Workload {
    let keys = random_words(size.len);
    let [mut sorted, order] = by_rank(&keys, size.live, |key| key);
    let [before, mut after] = moved(&order, WORDS);
    let operands = if has_outputs {
        sorted.truncate(size.live);
        after.truncate(size.live * WORDS);
        vec![Input(keys), Input(before), size.output(sorted, 1), size.output(after, WORDS)]
    } else {
        vec![InPlace { before: keys, after: sorted }, InPlace { before, after }]
    };
    Workload::new("sort_wide_values", operands, move |on| {
        let sorter = Sorter::<u32, [u32; WORDS]>::new(on.context)?;
        let values = |operand| on.elements(operand, WORDS as u64);
        let to_outputs = has_outputs.then(|| (on.words[2], values(3)));
        let sort = sorter.pairs(on.words[0], values(1));
        planned!(on, sort.maybe(to_outputs, |it, to| it.output(to.0).output_values(to.1)))
    })
}

/// A sort in place of records of 16 words, whose first word is the key.
fn wide_records(size: Size) -> Workload {
    let keys = words(size.len, |index| random(1, 16 * index));
    let [before, after] = moved(&by_rank(&keys, size.live, |key| key)[1], 16);
    Workload::new("sort_wide_records", vec![InPlace { before, after }], |on| {
        let sorter = Sorter::<u32, [u32; 15]>::new(on.context)?;
        planned!(on, sorter.records(on.elements(0, 16)))
    })
}

/// A sort in place of as many whole rows of normally distributed `f32` as the size holds.
fn float_rows(size: Size, width: usize) -> Workload {
    let before = words(size.len / width * width, normal);
    let (mut after, live) = (before.clone(), size.live.min(before.len()));
    let order = Ordered { descending: false, numeric: true };
    after[..live].par_chunks_mut(width).for_each(|row| {
        row.sort_by(|&a, &b| order.compare(f32::from_bits(a), f32::from_bits(b)));
    });
    Workload::new("sort_rows_f32", vec![InPlace { before, after }], move |on| {
        let sorter = Sorter::<f32>::new(on.context)?;
        planned!(on, sorter.keys(on.words[0]).rows(width))
    })
}
