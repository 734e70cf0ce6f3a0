//! The steps that follow a sort.

use rayon::prelude::*;
use upsweep_radix_sort::{Gatherer, Sorter};

use crate::Operand::{Input, Output};
use crate::inputs::{random, random_words, words};
use crate::workload::{Size, Workload, planned};

pub(super) fn gather(size: Size) -> Workload {
    let (values, indices) =
        (random_words(3 * 500), words(size.len, |index| random(1, index) % 510));
    let value = |&index: &u32| values.chunks(3).nth(index as usize).unwrap_or(&[0; 3]);
    let picked = indices[..size.live].iter().flat_map(value);
    let output = size.output(picked.copied().collect(), 3);
    Workload::new("gather", vec![Input(values), Input(indices), output], |on| {
        let gatherer = Gatherer::<[u32; 3]>::new(on.context)?;
        planned!(on, gatherer.gather(on.elements(0, 3), on.words[1], on.elements(2, 3)))
    })
}

/// Gathers random bytes from as many others.
pub(super) fn gather_u8(size: Size) -> Workload {
    let (values, indices) =
        (random_words(size.len / 4), words(size.len, |index| random(1, index) % size.len as u32));
    let bytes: &[u8] = bytemuck::cast_slice(&values);
    let picked: Vec<_> =
        indices[..size.live].par_iter().map(|&index| bytes[index as usize]).collect();
    Workload::new(
        "gather_u8",
        vec![Input(values), Input(indices), size.byte_output(&picked)],
        |on| {
            let gatherer = Gatherer::<u8>::new(on.context)?;
            planned!(on, gatherer.gather(on.packed(0, 4), on.words[1], on.packed(2, 4)))
        },
    )
}

pub(super) fn key_ranges(size: Size) -> Workload {
    table(size, words(size.len, |index| random(0, index) % 300 * 2), 500)
}

/// A table of key ranges that has as many entries as there are keys.
pub(super) fn dense_key_ranges(size: Size) -> Workload {
    table(size, words(size.len, |index| random(0, index) % size.len as u32), size.len)
}

fn table(size: Size, mut keys: Vec<u32>, entries: usize) -> Workload {
    keys.par_sort_unstable();
    let below = |key| keys[..size.live].partition_point(|&other| (other as usize) < key) as u32;
    let ranges = words(2 * entries, |word| below(word.div_ceil(2)));
    Workload::new("key_ranges", vec![Input(keys), Output(ranges)], |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.key_ranges(on.words[0], on.elements(1, 2)))
    })
}
