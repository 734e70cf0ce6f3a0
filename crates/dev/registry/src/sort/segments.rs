//! Sorts of segments.

use rayon::prelude::*;
use upsweep_radix_sort::Sorter;

use super::{sort_keys, sorted};
use crate::Case;
use crate::Depth::{Contracts, Smoke};
use crate::Operand::{self, Input};
use crate::inputs::{SEGMENT_LENGTHS, random_offsets};
use crate::workload::{Size, Workload, planned};

pub(super) fn cases() -> Vec<Case> {
    let timed = SEGMENT_LENGTHS.map(|(name, length)| {
        let workload = move |size: Size| by_offsets(size, random_offsets(size.len as u32, length));
        Case::new(format!("sort_segments_{name}"), workload).timed(&[24], &["cub"])
    });
    let tested = [
        Case::new("sort_of_segments", |size| by_offsets(size, mixed_offsets(size))).tested(Smoke),
        Case::new("sort_of_ranges", by_ranges).tested(Contracts),
        Case::new("sort_of_starts_and_ends", by_starts_and_ends).tested(Contracts),
    ];
    timed.into_iter().chain(tested.map(|case| case.at(30_000))).collect()
}

/// Returns the offsets of empty, short and long segments. At both ends of the input, some elements lie in none.
fn mixed_offsets(size: Size) -> Vec<u32> {
    vec![3, 3, 50, 700, 2000, 9000, 9001, size.len as u32 - 5]
}

/// Returns the segments of `mixed_offsets` from last to first, with a gap before each.
fn mixed_ranges(size: Size) -> Vec<[u32; 2]> {
    mixed_offsets(size).windows(2).rev().map(|it| [it[0] + 1, it[1]]).collect()
}

/// Returns an operand of random keys that are sorted in place within `ranges`.
fn keys(size: Size, ranges: impl Iterator<Item = [u32; 2]>) -> Operand {
    sorted(size, 1, |keys| {
        for range in ranges {
            let [start, end] = range.map(|bound| size.live.min(bound as usize));
            keys[start.min(end)..end].par_sort_unstable();
        }
    })
}

fn by_offsets(size: Size, offsets: Vec<u32>) -> Workload {
    let keys = keys(size, offsets.windows(2).map(|it| [it[0], it[1]]));
    Workload::new("sort_segments", vec![keys, Input(offsets)], |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sort_keys(&sorter, on).segments(on.words[1]))
    })
    .second_buffers(true)
}

fn by_ranges(size: Size) -> Workload {
    let ranges = mixed_ranges(size);
    let operands = vec![keys(size, ranges.iter().copied()), Input(ranges.concat())];
    Workload::new("sort_ranges", operands, |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.keys(on.words[0]).ranges(on.elements(1, 2)))
    })
}

fn by_starts_and_ends(size: Size) -> Workload {
    let ranges = mixed_ranges(size);
    let [starts, ends] = [0, 1].map(|side| Input(ranges.iter().map(|it| it[side]).collect()));
    Workload::new(
        "sort_starts_and_ends",
        vec![keys(size, ranges.into_iter()), starts, ends],
        |on| {
            let sorter = Sorter::<u32>::new(on.context)?;
            planned!(on, sorter.keys(on.words[0]).starts_and_ends(on.words[1], on.words[2]))
        },
    )
}
