//! Scans, reductions and compaction.

use upsweep_scan::{Compactor, Op, Scanner};

use super::{Case, EVERY_SIZE, add_floats, random, random_words, small_float, words};
use crate::figure::Implementation::{Copy, Cub, Lampshade};
use crate::job::Operand::{InPlace, Input, Output};
use crate::job::{Job, planned};

const MEAN_SEGMENT: u32 = 1024;

pub(super) fn cases() -> Vec<Case> {
    let mut cases = vec![
        Case::new("scan_u32", EVERY_SIZE, &[Copy, Cub, Lampshade], scan),
        Case::new("scan_u32_in_place", &[24, 26], &[Copy, Cub], scan_in_place),
        Case::new("scan_f32", &[24, 26], &[Copy, Cub], scan_floats),
        Case::new("scan_segmented", &[26], &[Cub], scan_segments),
    ];
    cases.extend([32, 1024, 1 << 22].map(|width| Case {
        shortest: width,
        ..Case::new(format!("scan_axis_{width}"), &[26], &[Copy], move |n| scan_rows(n, width))
    }));
    cases.push(Case::new("reduce_u32", &[26], &[Cub, Lampshade], reduce));
    cases.push(Case::new("select_u32", &[26], &[Cub, Lampshade], select));
    cases.extend(Case::on_host("scan", 20, scan));
    cases
}

/// The reference: exclusive sums that start again wherever `is_head`.
fn sums(input: &[u32], add: impl Fn(u32, u32) -> u32, is_head: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut sum = 0;
    let step = |(index, &value)| {
        let before = if is_head(index) { 0 } else { sum };
        sum = add(before, value);
        before
    };
    input.iter().enumerate().map(step).collect()
}

fn scan(n: usize) -> Job {
    let input = random_words(n);
    let output = sums(&input, u32::wrapping_add, |_| false);
    Job::new("scan", vec![Input(input), Output(output)], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words(0)).output(on.words(1)))
    })
}

fn scan_in_place(n: usize) -> Job {
    let before = random_words(n);
    let after = sums(&before, u32::wrapping_add, |_| false);
    Job::new("scan", vec![InPlace { before, after }], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words(0)))
    })
}

fn scan_floats(n: usize) -> Job {
    let input = words(n, |index| small_float(random(0, index)));
    let output = sums(&input, add_floats, |_| false);
    Job::new("scan_f32", vec![Input(input), Output(output)], |on| {
        let scanner = Scanner::<f32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words(0)).output(on.words(1)))
    })
}

fn scan_segments(n: usize) -> Job {
    let input = random_words(n);
    let heads = words(n, |index| random(1, index).is_multiple_of(MEAN_SEGMENT).into());
    let output = sums(&input, u32::wrapping_add, |index| heads[index] != 0);
    Job::new("scan_segments", vec![Input(input), Input(heads), Output(output)], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words(0)).heads(on.words(1)).output(on.words(2)))
    })
}

fn scan_rows(n: usize, width: usize) -> Job {
    let input = random_words(n);
    let output = sums(&input, u32::wrapping_add, |index| index & (width - 1) == 0);
    let rows = n / width;
    Job::new("scan_rows", vec![Input(input), Output(output)], move |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.exclusive(on.words(0)).axis(rows, width, 1).output(on.words(1)))
    })
}

fn reduce(n: usize) -> Job {
    let input = random_words(n);
    let total = input.iter().copied().fold(0, u32::wrapping_add);
    Job::new("reduce", vec![Input(input), Output(vec![total])], |on| {
        let scanner = Scanner::<u32>::new(on.context, Op::Sum)?;
        planned!(on, scanner.reduce(on.words(0), on.words(1)))
    })
}

/// Keeps a random half.
fn select(n: usize) -> Job {
    let input = random_words(n);
    let flags = words(n, |index| random(1, index) & 1);
    let flagged = input.iter().zip(&flags).filter(|(_, flag)| **flag != 0);
    let mut output: Vec<u32> = flagged.map(|(value, _)| *value).collect();
    let kept = output.len() as u32;
    output.resize(n, 0);
    Job::new("select", vec![Input(input), Input(flags), Output(output), Output(vec![kept])], |on| {
        let compactor = Compactor::<u32>::new(on.context)?;
        planned!(on, compactor.select(on.words(0), on.words(1), on.words(2), on.words(3)))
    })
}
