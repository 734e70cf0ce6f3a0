//! The cases of the scan crate. The plain scans and reductions are here, those along lines and segments are in
//! `lines.rs`, those of `f64` are in `doubles.rs`, and the compactions are in `compaction.rs`.

mod compaction;
mod doubles;
mod lines;
pub(crate) mod log_sums;

use upsweep_scan::internal::ScanTuning;
use upsweep_scan::{Op, Scanner};
use upsweep_testkit::prefixes;

use crate::Depth::{Contracts, Smoke, Stalls};
use crate::Operand::{InPlace, Input, Output};
use crate::case::EVERY_SIZE;
use crate::inputs::{add_floats, random, random_words, small_float, words};
use crate::workload::{Setup, Size, Workload, planned};
use crate::{Case, Knobs, Primitive};

pub(crate) const PRIMITIVE: Primitive =
    Primitive { variants: upsweep_scan::variants, knobs: Some(Knobs::of::<ScanTuning>()), cases };

/// The mean length of a segment in the case `scan_segmented`.
const MEAN_SEGMENT: u32 = 1024;

fn cases() -> Vec<Case> {
    let mut cases = vec![
        Case::new("scan_u32", scan).timed(EVERY_SIZE, &["copy", "cub", "lampshade"]),
        Case::new("scan_u32_in_place", in_place).timed(&[24, 26], &["copy", "cub"]).tested(Stalls),
        Case::new("scan_f32", floats).timed(&[24, 26], &["copy", "cub"]).tested(Smoke),
        Case::new("scan_segmented", segments).timed(&[26], &["cub"]).tested(Smoke),
    ];
    cases.extend([32, 1024, 1 << 22].map(|width| {
        let case = Case::new(format!("scan_axis_{width}"), move |size| Workload {
            width,
            ..axis(size, width, 1)
        });
        Case { shortest: width, ..case.timed(&[26], &["copy", "cub"]) }
    }));
    cases.extend([4, 128].map(|length| {
        let case = Case::new(format!("scan_middle_{length}x4"), move |size| axis(size, length, 4));
        Case { shortest: 4 * length, ..case.timed(&[24], &["copy"]) }
    }));
    cases.extend([
        Case::new("scan_columns_2", |size| axis(size, size.len / 2, 2)).timed(&[24], &["copy"]),
        Case::new("reduce_u32", reduce).timed(&[26], &["cub", "lampshade"]).tested(Contracts),
        Case::new("select_u32", compaction::select)
            .timed(&[26], &["cub", "lampshade"])
            .tested(Smoke),
        Case {
            shortest: 16,
            ..Case::new("select_64_bytes", compaction::select_wide).timed(&[24], &[])
        },
        Case::new("select_u8", compaction::select_bytes)
            .timed(&[26], &["cub"])
            .tested(Stalls)
            .at(100_004),
        Case::new("scan", with_total).tested(Stalls),
        Case::new("scan_with_an_operator", maps).tested(Smoke),
        Case::new("scan_of_rows", |size| axis(size, 100, 1)).tested(Contracts).at(30_000),
        Case::new("scan_of_columns", |size| axis(size, 100, 50)).tested(Contracts).at(30_000),
        Case::new("scan_of_narrow_columns", |size| axis(size, 100, 3)).tested(Smoke).at(30_000),
        Case::new("indices", compaction::indices).tested(Contracts),
        Case::new("run_lengths", compaction::run_lengths).tested(Contracts),
        Case::new("run_numbers", compaction::run_numbers).tested(Contracts),
        Case::new("unique", compaction::unique).timed(&[22, 26], &["cub"]).tested(Contracts),
        Case::new("select_if", |size| compaction::by_predicate(size, false))
            .timed(&[22, 26], &["cub"])
            .tested(Contracts),
        Case::new("partition", |size| compaction::by_predicate(size, true))
            .timed(&[22, 26], &["cub"])
            .tested(Smoke),
        Case::new("expand", compaction::expand).timed(&[24, 28], &["torch"]).tested(Smoke),
    ]);
    let few_live =
        [("scan", scan as fn(_) -> _), ("reduce", reduce), ("select", compaction::select)];
    cases.extend(few_live.map(|(name, workload)| {
        Case::new(format!("{name}_4096_live"), move |size| mostly_idle(size, workload))
            .timed(&[24], &[])
    }));
    cases.extend(doubles::cases());
    cases.extend(lines::cases());
    cases.extend(log_sums::cases());
    cases.extend(Case::on_host("scan", 20, scan));
    cases
}

/// Computes the exclusive scan of `input` on the CPU.
fn exclusive(input: &[u32], add: fn(u32, u32) -> u32) -> Vec<u32> {
    let mut sums = prefixes(input, 0, add);
    sums.pop();
    sums
}

/// Returns `workload` with a count on the GPU that leaves only 4,096 elements live.
fn mostly_idle(size: Size, workload: fn(Size) -> Workload) -> Workload {
    let live = size.len.min(4096);
    let Workload { operation, mut operands, plan, .. } = workload(Size { live, ..size });
    operands.push(Input(vec![live as u32]));
    Workload::new(operation, operands, move |on| {
        let count = on.words.last().map(|&word| word.into());
        plan(&Setup { count, words: on.words.clone(), ..*on })
    })
}

fn scan(size: Size) -> Workload {
    let input = random_words(size.len);
    let output = size.output(exclusive(&input[..size.live], u32::wrapping_add), 1);
    Workload::new("scan", vec![Input(input), output], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words[0]).output(on.words[1]))
    })
}

fn with_total(size: Size) -> Workload {
    let input = random_words(size.len);
    let mut sums = prefixes(&input[..size.live], 0, u32::wrapping_add);
    let total = Output(sums.split_off(size.live));
    Workload::new("scan_with_total", vec![Input(input), size.output(sums, 1), total], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words[0]).output(on.words[1]).total(on.words[2]))
    })
}

fn in_place(size: Size) -> Workload {
    let before = random_words(size.len);
    let mut after = exclusive(&before[..size.live], u32::wrapping_add);
    after.extend(&before[size.live..]);
    Workload::new("scan", vec![InPlace { before, after }], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words[0]))
    })
}

fn floats(size: Size) -> Workload {
    let input = words(size.len, |index| small_float(random(0, index)));
    let output = size.output(exclusive(&input[..size.live], add_floats), 1);
    Workload::new("scan_f32", vec![Input(input), output], |on| {
        let scanner = Scanner::<f32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words[0]).output(on.words[1]))
    })
}

/// Scans with a user's operator that does not commute: it composes the affine maps `x * a + b`.
///
/// The WGSL is awkward on purpose. FXC refuses this `identity` unless the library rewrites it, and naga writes
/// invalid SPIR-V if the library refers to the array type by any name but its alias.
fn maps(size: Size) -> Workload {
    let wgsl = "alias Map = array<u32, 2>;
        fn identity() -> Map {
            switch 1u { case 0u: { return Map(); } default: { return Map(1, 0); } }
        }
        fn combine(f: Map, g: Map) -> Map { return Map(f[0] * g[0], f[1] * g[0] + g[1]); }";
    let input = words(2 * size.len, |index| random(0, index) | 1);
    let maps = prefixes(&input.as_chunks().0[..size.live], [1u32, 0], |f, g| {
        [f[0].wrapping_mul(g[0]), f[1].wrapping_mul(g[0]).wrapping_add(g[1])]
    });
    Workload::new("scan_maps", vec![Input(input), size.output(maps[1..].concat(), 2)], |on| {
        let scanner = Scanner::<[u32; 2]>::with_operator(on.context, wgsl)?;
        planned!(on, scanner.inclusive(on.elements(0, 2)).output(on.elements(1, 2)))
    })
}

/// Scans segments that are marked by head flags.
fn segments(size: Size) -> Workload {
    let input = random_words(size.len);
    let heads = words(size.len, |index| random(1, index).is_multiple_of(MEAN_SEGMENT).into());
    let mut sums = Vec::new();
    for segment in heads[..size.live].chunk_by(|_, &head| head == 0) {
        sums.extend(exclusive(&input[sums.len()..][..segment.len()], u32::wrapping_add));
    }
    Workload::new("scan_segments", vec![Input(input), Input(heads), size.output(sums, 1)], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words[0]).heads(on.words[1]).output(on.words[2]))
    })
}

/// Scans along the middle axis of a tensor of the shape `[outer, length, inner]`.
fn axis(size: Size, length: usize, inner: usize) -> Workload {
    let input = random_words(size.len);
    let mut sums = vec![0; size.live];
    for (block, sums) in
        input[..size.live].chunks(length * inner).zip(sums.chunks_mut(length * inner))
    {
        for column in 0..inner {
            let scanned = prefixes(block.iter().skip(column).step_by(inner), 0, u32::wrapping_add);
            sums.iter_mut()
                .skip(column)
                .step_by(inner)
                .zip(scanned)
                .for_each(|(sum, it)| *sum = it);
        }
    }
    Workload::new("scan_rows", vec![Input(input), size.output(sums, 1)], move |on| {
        let (scanner, outer) =
            (Scanner::<u32>::new(on.context, Op::Sum)?, size.len / length / inner);
        planned!(on, scanner.exclusive(on.words[0]).axis(outer, length, inner).output(on.words[1]))
    })
}

fn reduce(size: Size) -> Workload {
    let input = random_words(size.len);
    let total = input[..size.live].iter().copied().fold(0, u32::wrapping_add);
    Workload::new("reduce", vec![Input(input), Output(vec![total])], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.reduce(on.words[0], on.words[1]))
    })
}
