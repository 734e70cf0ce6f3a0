//! Sorts that go through the keys' ordinals, or that rewrite an argsort's indices.

use rayon::prelude::*;
use upsweep_radix_sort::{F16, Sorter};
use upsweep_testkit::{Number, Ordered, live_lines};

use super::by_rank;
use crate::Operand::{InPlace, Input};
use crate::inputs::{normal, random_words, words};
use crate::workload::{Size, Workload, planned};

/// An argsort of normally distributed 16-bit floats, in numeric order.
pub(super) fn argsort_f16(size: Size) -> Workload {
    let halves =
        words(size.len, |index| F16::from_f64(f32::from_bits(normal(index)).into()).0.into());
    let rank = |half: u32| if half < 0x8000 { 0x8000 + half } else { 0x1_0000 - half };
    let [_, order] = by_rank(&halves[..size.live], size.live, rank);
    let packed = words(size.len / 2, |word| halves[2 * word] | halves[2 * word + 1] << 16);
    Workload::new("argsort_f16", vec![Input(packed), size.output(order, 1)], |on| {
        let sorter = Sorter::<F16>::new(on.context)?;
        planned!(on, sorter.argsort(on.packed(0, 2), on.words[1]).numeric())
    })
}

/// A sort in place of random 16-bit keys.
pub(super) fn keys_u16(size: Size) -> Workload {
    let before = random_words(size.len / 2);
    let mut after = before.clone();
    bytemuck::cast_slice_mut::<_, u16>(&mut after)[..size.live].par_sort_unstable();
    Workload::new("sort_keys_u16", vec![InPlace { before, after }], |on| {
        let sorter = Sorter::<u16>::new(on.context)?;
        planned!(on, sorter.keys(on.packed(0, 2)))
    })
}

/// A sort in place of random bytes.
pub(super) fn keys_u8(size: Size) -> Workload {
    let before = random_words(size.len / 4);
    let mut after = before.clone();
    bytemuck::cast_slice_mut::<_, u8>(&mut after)[..size.live].par_sort_unstable();
    Workload::new("sort_keys_u8", vec![InPlace { before, after }], |on| {
        let sorter = Sorter::<u8>::new(on.context)?;
        planned!(on, sorter.keys(on.packed(0, 4)))
    })
}

/// An argsort of random bytes.
pub(super) fn argsort_u8(size: Size) -> Workload {
    let packed = random_words(size.len / 4);
    let keys = words(size.live, |index| packed[index / 4].to_le_bytes()[index % 4].into());
    let [_, order] = by_rank(&keys, size.live, |key| key);
    Workload::new("argsort_u8", vec![Input(packed), size.output(order, 1)], |on| {
        let sorter = Sorter::<u8>::new(on.context)?;
        planned!(on, sorter.argsort(on.packed(0, 4), on.words[1]))
    })
}

/// An argsort of random keys that writes 64-bit indices.
pub(super) fn argsort_to_i64(size: Size) -> Workload {
    let keys = random_words(size.len);
    let [_, order] = by_rank(&keys[..size.live], size.live, |key| key);
    let wide = order.into_iter().flat_map(|index| [index, 0]).collect();
    Workload::new("argsort_to_i64", vec![Input(keys), size.output(wide, 2)], |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.argsort(on.words[0], on.elements(1, 2)).i64_indices())
    })
}

/// A sort in place of each column of a matrix of normally distributed `f32`.
pub(super) fn columns(size: Size, width: usize) -> Workload {
    let (before, shape) = (words(size.len, normal), [1, size.len / width, width]);
    let mut after = before.clone();
    let lines = live_lines(shape, size.live);
    let sort_line = |line: &Vec<usize>| {
        let mut keys: Vec<_> = line.iter().map(|&place| f32::from_bits(before[place])).collect();
        keys.sort_by(|&a, &b| Ordered::default().compare(a, b));
        keys
    };
    for (line, keys) in lines.iter().zip(lines.par_iter().map(sort_line).collect::<Vec<_>>()) {
        line.iter().zip(keys).for_each(|(&place, key)| after[place] = key.to_bits());
    }
    Workload::new("sort_columns", vec![InPlace { before, after }], move |on| {
        let sorter = Sorter::<f32>::new(on.context)?;
        planned!(on, sorter.keys(on.words[0]).axis(1, shape[1], width))
    })
}
