//! The steps that follow a sort.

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

pub(super) fn key_ranges(size: Size) -> Workload {
    let mut keys = words(size.len, |index| random(0, index) % 300 * 2);
    keys.sort_unstable();
    let below = |key| keys[..size.live].partition_point(|&other| other < key) as u32;
    let ranges = (0..500).flat_map(|key| [below(key), below(key + 1)]).collect();
    Workload::new("key_ranges", vec![Input(keys), Output(ranges)], |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.key_ranges(on.words[0], on.elements(1, 2)))
    })
}
