//! The cases that reduce rows, columns, segments and runs of equal keys, and those that scan segments given by
//! offsets or by keys.

use rayon::prelude::*;
use upsweep_scan::{Extremes, F16, Op, Scanner};

use super::exclusive;
use crate::Case;
use crate::Depth::{Contracts, Smoke, Stalls};
use crate::Operand::{Input, Output};
use crate::inputs::{
    SEGMENT_LENGTHS, add_floats, random, random_offsets, random_words, runs_of_30, small_float,
    words,
};
use crate::workload::{Size, Workload, planned};

/// A function that gives a tensor's `[outer, length, inner]` for a number of elements.
type Shape = fn(usize) -> [usize; 3];

pub(super) fn cases() -> Vec<Case> {
    let shapes: [(_, _, Shape); 4] = [
        ("rows", 1024, |len| [len / 1024, 1024, 1]),
        ("rows", 4, |len| [len / 4, 4, 1]),
        ("columns", 65536, |len| [1, len / 65536, 65536]),
        ("columns", 4, |len| [1, len / 4, 4]),
    ];
    let mut cases = Vec::new();
    for (name, workload) in [("reduce", sums as fn(_, _) -> _), ("argmax", argmax)] {
        cases.extend(shapes.map(|(lines, width, shape)| {
            let case = Case::new(format!("{name}_{lines}_{width}"), move |size| Workload {
                width,
                ..workload(size, shape(size.len))
            });
            Case { shortest: width, ..case.timed(&[22, 26], &["torch"]) }
        }));
    }
    cases.extend(SEGMENT_LENGTHS.map(|(name, length)| {
        let workload = move |size: Size| by_offsets(size, random_offsets(size.len as u32, length));
        Case::new(format!("reduce_segments_{name}"), workload).timed(&[24, 28], &["cub"])
    }));
    let tested = [
        Case::new("argmax_of_columns", |size| argmax(size, [2, size.len / 6, 3])).tested(Smoke),
        Case::new("reduce_of_segments", |size| by_offsets(size, mixed_offsets(size))).tested(Smoke),
        Case::new("scan_by_offsets", scan_by_offsets).timed(&[26], &["cub"]).tested(Contracts),
        Case::new("scan_by_key", scan_by_key).timed(&[26], &["cub"]).tested(Contracts),
        Case::new("min_max_f16", min_max).timed(&[26], &[]).tested(Smoke),
        Case::new("reduce_mapped", mapped).timed(&[26], &["cub"]).tested(Contracts),
    ];
    cases.extend(tested.map(|case| case.at(30_000)));
    cases.extend([
        Case::new("reduce_by_key", |size| by_key(size, runs_of_30(size.len)))
            .timed(&[22, 26], &["cub"])
            .tested(Stalls),
        Case::new("reduce_by_key_distinct", |size| by_key(size, random_words(size.len)))
            .timed(&[26], &["cub"]),
    ]);
    cases
}

/// Folds the `live` elements of each line of a tensor on the CPU. `fold` is given the total so far, an element, and
/// the element's position in its line.
fn fold_lines<T: Copy + Send + Sync>(
    live: &[u32],
    [outer, length, inner]: [usize; 3],
    start: T,
    fold: fn(T, u32, usize) -> T,
) -> Vec<T> {
    let mut totals = vec![start; outer * inner];
    totals.par_chunks_mut(inner).zip(live.par_chunks(length * inner)).for_each(
        |(totals, block)| {
            for (row, elements) in block.chunks(inner).enumerate() {
                totals
                    .iter_mut()
                    .zip(elements)
                    .for_each(|(total, &element)| *total = fold(*total, element, row));
            }
        },
    );
    totals
}

fn sums(size: Size, shape @ [outer, length, inner]: [usize; 3]) -> Workload {
    let input = words(size.len, |index| small_float(random(0, index)));
    let sums =
        fold_lines(&input[..size.live], shape, 0, |sum, element, _| add_floats(sum, element));
    let operation = if inner == 1 { "reduce_rows" } else { "reduce_columns" };
    Workload::new(operation, vec![Input(input), Output(sums)], move |on| {
        let scanner = Scanner::<f32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.reduce(on.words[0], on.words[1]).axis(outer, length, inner))
    })
}

fn argmax(size: Size, shape @ [outer, length, inner]: [usize; 3]) -> Workload {
    // Positive floats have the same order as their bits, so the reference can compare words.
    let input = words(size.len, |index| ((random(0, index) >> 8) as f32 + 1.0).to_bits());
    let best = fold_lines(&input[..size.live], shape, (0, -1), |best, element, row| {
        if element > best.0 { (element, row as i64) } else { best }
    });
    let indices = best.into_iter().flat_map(|(_, row)| [row as u32, (row >> 32) as u32]).collect();
    let operation = if inner == 1 { "argmax_rows" } else { "argmax_columns" };
    Workload::new(operation, vec![Input(input), Output(indices)], move |on| {
        let extremes = Extremes::<f32>::new(on.context)?;
        planned!(
            on,
            extremes
                .argmax(on.words[0], on.elements(1, 2))
                .axis(outer, length, inner)
                .i64_indices()
        )
    })
}

/// Finds the minimum and the maximum of each row of 16 `F16`. `size` counts words, each of which holds two elements.
fn min_max(size: Size) -> Workload {
    const INFINITY: u32 = 0x7c00;
    // The mask leaves the halves positive and finite, so that they have the same order as their bits.
    let input = words(size.len, |index| random(0, index) & 0x3fff_3fff);
    let pairs = fold_lines(&input[..size.live], [size.len / 8, 8, 1], None, |seen, word, _| {
        let halves = [word & 0xffff, word >> 16];
        let [low, high] = seen.unwrap_or([halves[0]; 2]);
        Some([low.min(halves[0]).min(halves[1]), high.max(halves[0]).max(halves[1])])
    });
    let pairs = pairs.into_iter().map(|it| it.unwrap_or([INFINITY, 0x8000 | INFINITY]));
    let operands = vec![Input(input), Output(pairs.map(|[low, high]| low | high << 16).collect())];
    let workload = Workload::new("min_max_f16", operands, |on| {
        let extremes = Extremes::<F16>::new(on.context)?;
        planned!(on, extremes.min_max(on.packed(0, 2), on.words[1]).rows(16))
    });
    Workload { count: Some(2 * size.live as u32), ..workload }
}

/// Counts the elements below a limit, by summing through a user's map.
fn mapped(size: Size) -> Workload {
    let (input, limit) = (random_words(size.len), 1 << 31);
    let below = input[..size.live].iter().filter(|&&it| it < limit).count() as u32;
    Workload::new(
        "count_below",
        vec![Input(input), Output(vec![below]), Input(vec![limit])],
        |on| {
            let wgsl = "fn map(x: u32, index: u32, limit: u32) -> u32 { return u32(x < limit); }";
            let counter = Scanner::<u32>::new(on.context, Op::Sum)?.map::<u32>(wgsl)?;
            planned!(on, counter.reduce(on.words[0], on.words[1]).parameters(on.words[2]))
        },
    )
}

fn sum(elements: &[u32]) -> u32 {
    elements.iter().copied().fold(0, u32::wrapping_add)
}

/// Returns the offsets of empty, short and long segments. The first three and the last five elements are in no
/// segment.
fn mixed_offsets(size: Size) -> Vec<u32> {
    let len = size.len as u32;
    let inner = random_offsets(len / 2, |random| random % 2001).into_iter().map(|it| it + 3);
    [3].into_iter().chain(inner).chain([len - 5]).collect()
}

/// Returns the live part of the segment from `offsets[0]` to `offsets[1]`.
fn live_segment(size: Size, offsets: &[u32]) -> std::ops::Range<usize> {
    size.live.min(offsets[0] as usize)..size.live.min(offsets[1] as usize)
}

fn by_offsets(size: Size, offsets: Vec<u32>) -> Workload {
    let input = random_words(size.len);
    let sums = offsets.par_windows(2).map(|it| sum(&input[live_segment(size, it)])).collect();
    Workload::new("reduce_segments", vec![Input(input), Input(offsets), Output(sums)], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.reduce(on.words[0], on.words[2]).segments(on.words[1]))
    })
}

fn scan_by_offsets(size: Size) -> Workload {
    let (input, offsets, mut sums) =
        (random_words(size.len), mixed_offsets(size), vec![size.blank; size.len]);
    for segment in offsets.windows(2).map(|it| live_segment(size, it)) {
        sums[segment.clone()].copy_from_slice(&exclusive(&input[segment], u32::wrapping_add));
    }
    Workload::new("scan_by_offsets", vec![Input(input), Input(offsets), Output(sums)], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words[0]).segments(on.words[1]).output(on.words[2]))
    })
}

/// Returns the key and the elements of each live run of equal keys.
fn runs<'a>(
    size: Size,
    keys: &'a [u32],
    input: &'a [u32],
) -> impl Iterator<Item = (u32, &'a [u32])> {
    keys[..size.live]
        .chunk_by(u32::eq)
        .scan(input, |rest, run| Some((run[0], rest.split_off(..run.len())?)))
}

fn scan_by_key(size: Size) -> Workload {
    let (input, keys) = (random_words(size.len), runs_of_30(size.len));
    let sums =
        runs(size, &keys, &input).flat_map(|(_, run)| exclusive(run, u32::wrapping_add)).collect();
    Workload::new("scan_by_key", vec![Input(input), Input(keys), size.output(sums, 1)], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words[0]).by_key::<u32>(on.words[1]).output(on.words[2]))
    })
}

fn by_key(size: Size, keys: Vec<u32>) -> Workload {
    let input = random_words(size.len);
    let (unique, sums): (Vec<_>, _) =
        runs(size, &keys, &input).map(|(key, run)| (key, sum(run))).unzip();
    let count = Output(vec![unique.len() as u32]);
    let operands =
        vec![Input(input), Input(keys), size.output(sums, 1), size.output(unique, 1), count];
    Workload::new("reduce_by_key", operands, |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(
            on,
            scanner.reduce(on.words[0], on.words[2]).by_key::<u32>(
                on.words[1],
                on.words[3],
                on.words[4]
            )
        )
    })
}
