//! Sorts by way of the keys' ordinals.

use upsweep_radix_sort::{F16, Sorter};
use upsweep_testkit::{Number, Ordered, live_lines};

use super::by_rank;
use crate::Operand::{InPlace, Input};
use crate::inputs::{normal, words};
use crate::job::{Job, Size, planned};

/// Of normal numbers, in numeric order.
pub(super) fn argsort_f16(size: Size) -> Job {
    let halves =
        words(size.len, |index| F16::from_f64(f32::from_bits(normal(index)).into()).0.into());
    let rank = |half: u32| if half < 0x8000 { 0x8000 + half } else { 0x1_0000 - half };
    let [_, order] = by_rank(&halves[..size.live], size.live, rank);
    let packed = words(size.len / 2, |word| halves[2 * word] | halves[2 * word + 1] << 16);
    Job::new("argsort_f16", vec![Input(packed), size.output(order, 1)], |on| {
        let sorter = Sorter::<F16>::new(on.context)?;
        planned!(on, sorter.argsort(on.packed(0, 2), on.words[1]).numeric())
    })
}

/// Each column of a matrix of normal `f32`, in place.
pub(super) fn columns(size: Size, width: usize) -> Job {
    let (before, shape) = (words(size.len, normal), [1, size.len / width, width]);
    let mut after = before.clone();
    for line in live_lines(shape, size.live) {
        let sorted = Ordered::default().argsort(bytemuck::cast_slice::<_, f32>(&before), &line);
        line.into_iter().zip(sorted).for_each(|(place, origin)| after[place] = before[origin]);
    }
    Job::new("sort_columns", vec![InPlace { before, after }], move |on| {
        let sorter = Sorter::<f32>::new(on.context)?;
        planned!(on, sorter.keys(on.words[0]).axis(1, shape[1], width))
    })
}
