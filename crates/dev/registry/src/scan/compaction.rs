//! The workloads of the compactions and of the expansion. Their outputs have room for every element.

use upsweep_scan::{Compactor, Expander};

use crate::Operand::{Input, Output};
use crate::inputs::{random, random_offsets, random_words, runs_of_30, words};
use crate::workload::{Size, Workload, planned};

/// Returns flags that keep a random half of `input`, and the two outputs that they give: the kept elements and their
/// number.
fn keep_half(size: Size, input: &[u32]) -> (Vec<u32>, [crate::Operand; 2]) {
    let flags = words(size.len, |index| random(1, index) & 1);
    let flagged = input.iter().zip(&flags[..size.live]).filter(|(_, flag)| **flag != 0);
    let kept: Vec<u32> = flagged.map(|(value, _)| *value).collect();
    let count = Output(vec![kept.len() as u32]);
    (flags, [size.output(kept, 1), count])
}

pub(super) fn select(size: Size) -> Workload {
    let input = random_words(size.len);
    let (flags, [output, kept]) = keep_half(size, &input);
    Workload::new("select", vec![Input(input), Input(flags), output, kept], |on| {
        let compactor = Compactor::<u32>::new(on.context)?;
        planned!(on, compactor.select(on.words[0], on.words[1], on.words[2], on.words[3]))
    })
}

/// Selects half of the elements, which have 64 bytes each. `size` counts words.
pub(super) fn select_wide(size: Size) -> Workload {
    const WORDS: usize = 16;
    let (input, live) = (random_words(size.len), size.live / WORDS);
    let flags = words(size.len / WORDS, |index| random(1, index) & 1);
    let flagged = input.chunks(WORDS).zip(&flags[..live]).filter(|(_, flag)| **flag != 0);
    let kept: Vec<u32> = flagged.flat_map(|(element, _)| element).copied().collect();
    let count = Output(vec![(kept.len() / WORDS) as u32]);
    let operands = vec![Input(input), Input(flags), size.output(kept, 1), count];
    let workload = Workload::new("select_wide", operands, |on| {
        let compactor = Compactor::<[u32; WORDS]>::new(on.context)?;
        let [input, output] = [0, 2].map(|operand| on.elements(operand, WORDS as u64));
        planned!(on, compactor.select(input, on.words[1], output, on.words[3]))
    });
    Workload { count: Some(live as u32), ..workload }
}

/// Selects half of the elements. Both they and their flags are bytes.
pub(super) fn select_bytes(size: Size) -> Workload {
    let (input, flags) =
        (random_words(size.len / 4), words(size.len / 4, |index| random(1, index) & 0x0101_0101));
    let [values, set] = [&input, &flags].map(|it| &bytemuck::cast_slice::<_, u8>(it)[..size.live]);
    let kept: Vec<u8> = values.iter().zip(set).filter(|it| *it.1 != 0).map(|it| *it.0).collect();
    let count = Output(vec![kept.len() as u32]);
    Workload::new(
        "select_u8",
        vec![Input(input), Input(flags), size.byte_output(&kept), count],
        |on| {
            let compactor = Compactor::<u8>::new(on.context)?;
            let [input, flags, output] = [0, 1, 2].map(|operand| on.packed(operand, 4));
            planned!(on, compactor.select(input, flags, output, on.words[3]).byte_flags())
        },
    )
}

pub(super) fn indices(size: Size) -> Workload {
    let (flags, [output, kept]) = keep_half(size, &words(size.len, |index| index as u32));
    Workload::new("indices", vec![Input(flags), output, kept], |on| {
        let compactor = Compactor::<u32>::new(on.context)?;
        planned!(on, compactor.indices(on.words[0], on.words[1], on.words[2]))
    })
}

/// Returns an input whose runs of equal words have a mean length of about 3, and the values and lengths of its live
/// runs.
fn runs(size: Size) -> (Vec<u32>, (Vec<u32>, Vec<u32>)) {
    let input = words(size.len, |index| u32::from(random(0, index).is_multiple_of(5)));
    let runs = input[..size.live].chunk_by(u32::eq).map(|run| (run[0], run.len() as u32)).unzip();
    (input, runs)
}

pub(super) fn run_lengths(size: Size) -> Workload {
    let (input, (values, lengths)) = runs(size);
    let kept = Output(vec![values.len() as u32]);
    let operands = vec![Input(input), size.output(values, 1), size.output(lengths, 1), kept];
    Workload::new("run_lengths", operands, |on| {
        let compactor = Compactor::<u32>::new(on.context)?;
        planned!(on, compactor.run_lengths(on.words[0], on.words[1], on.words[2], on.words[3]))
    })
}

pub(super) fn run_numbers(size: Size) -> Workload {
    let (input, (_, lengths)) = runs(size);
    let numbers = (0..).zip(&lengths).flat_map(|(run, &len)| (0..len).map(move |_| run)).collect();
    let operands = vec![Input(input), size.output(numbers, 1), Output(vec![lengths.len() as u32])];
    Workload::new("run_numbers", operands, |on| {
        let compactor = Compactor::<u32>::new(on.context)?;
        planned!(on, compactor.run_numbers(on.words[0], on.words[1], on.words[2]))
    })
}

pub(super) fn unique(size: Size) -> Workload {
    let input = runs_of_30(size.len);
    let mut kept = input[..size.live].to_vec();
    kept.dedup();
    let count = Output(vec![kept.len() as u32]);
    Workload::new("unique", vec![Input(input), size.output(kept, 1), count], |on| {
        let compactor = Compactor::<u32>::new(on.context)?;
        planned!(on, compactor.unique(on.words[0], on.words[1], on.words[2]))
    })
}

/// Selects the elements below a limit, which is about half of them. With `partitions`, the others follow them in the
/// output.
pub(super) fn by_predicate(size: Size, partitions: bool) -> Workload {
    let (input, limit) = (random_words(size.len), 1 << 31);
    let (mut kept, rest): (Vec<_>, Vec<_>) = input[..size.live].iter().partition(|&&it| it < limit);
    let count = Output(vec![kept.len() as u32]);
    kept.extend(if partitions { rest } else { Vec::new() });
    let operands = vec![Input(input), size.output(kept, 1), count, Input(vec![limit])];
    Workload::new(if partitions { "partition" } else { "select_if" }, operands, move |on| {
        let wgsl = "fn predicate(x: u32, index: u32, limit: u32) -> bool { return x < limit; }";
        let filter = Compactor::<u32>::with_predicate(on.context, wgsl)?;
        let start =
            if partitions { upsweep_scan::Filter::partition } else { upsweep_scan::Filter::select };
        planned!(on, start(&filter, on.words[0], on.words[1], on.words[2]).parameters(on.words[3]))
    })
}

/// Expands random counts from 0 to 8. `size` is the size of the outputs, and not of the counts.
pub(super) fn expand(size: Size) -> Workload {
    let offsets = random_offsets(size.len as u32, |random| random % 9);
    let counts: Vec<_> = offsets.windows(2).map(|it| it[1] - it[0]).collect();
    let live = (counts.len() as u64 * size.live as u64 / size.len as u64) as usize;
    let outputs = (0..)
        .zip(&counts[..live])
        .flat_map(|(owner, &count)| (0..count).map(move |rank| (owner, rank)));
    let (owners, ranks) = outputs.unzip();
    let operands = vec![
        Input(counts),
        size.output(owners, 1),
        size.output(ranks, 1),
        Output(vec![offsets[live]]),
    ];
    let workload = Workload::new("expand", operands, |on| {
        let expander = Expander::new(on.context)?;
        planned!(on, expander.expand(on.words[0], on.words[1], on.words[3]).ranks(on.words[2]))
    });
    Workload { count: Some(live as u32), ..workload }
}
