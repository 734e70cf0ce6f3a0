//! The cases of the histogram. Most have values that are either uniformly random or all equal, which is the worst case
//! for atomics.

use std::sync::LazyLock;

use rayon::prelude::*;
use upsweep_histogram::internal::HistogramTuning;
use upsweep_histogram::{Binner, Bins, Histogram};

use crate::Depth::{Smoke, Tiles};
use crate::Operand::{Input, Output};
use crate::inputs::{random, random_words, small_float, words};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Knobs, Primitive};

pub(crate) const PRIMITIVE: Primitive = Primitive {
    variants: upsweep_histogram::variants,
    knobs: Some(Knobs::of::<HistogramTuning>()),
    cases,
};

/// Makes the bins of a case. A plan's closure must be `Sync`, which `Bins` is not in a browser.
type MakeBins = fn() -> Bins<'static>;

/// The bins of the cases on floats.
const EVEN: MakeBins = || Bins::Even(256, 0.0..1.0);
/// The edges of the same bins, among which a histogram has to search.
static EDGES: LazyLock<[f64; 257]> =
    LazyLock::new(|| std::array::from_fn(|edge| edge as f64 / 256.0));

fn cases() -> Vec<Case> {
    let uniform = |bins: u32| {
        move |size: Size| by_value(size, bins, words(size.len, |index| random(0, index) % bins))
    };
    let equal = |bins: u32| move |size: Size| by_value(size, bins, vec![bins / 3; size.len]);
    vec![
        Case::new("histogram_256", uniform(256)).timed(&[26], &["cub"]).tested(Tiles),
        Case::new("histogram_4096", uniform(4096)).timed(&[26], &["cub"]),
        Case::new("histogram_16384", uniform(1 << 14)).timed(&[26], &["cub"]),
        Case::new("histogram_65536", uniform(1 << 16)).timed(&[26], &["cub"]).tested(Tiles),
        Case::new("histogram_equal", equal(256)).timed(&[26], &["cub"]),
        Case::new("histogram_equal_4096", equal(4096)).timed(&[26], &[]),
        Case::new("histogram_equal_65536", equal(1 << 16)).timed(&[26], &[]),
        Case::new("histogram_peaked_65536", peaked).timed(&[26], &[]),
        of_bytes("histogram_u8", 1, None).timed(&[28], &["cub"]).tested(Smoke).at(100_004),
        of_bytes("histogram_u8_channels_64", 64, None).timed(&[26], &[]).tested(Tiles).at(100_032),
        of_bytes("histogram_u8_rows_1024", 1, Some(1024)).timed(&[26], &[]),
        Case::new("histogram_f32", |size| floats(size, EVEN, false)).timed(&[26], &["cub"]),
        Case::new("histogram_f32_edges", |size| floats(size, || Bins::Edges(&*EDGES), false))
            .timed(&[26], &[]),
        Case::new("histogram_weighted", |size| floats(size, EVEN, true))
            .timed(&[26], &[])
            .tested(Smoke),
        of_doubles("histogram_f64", EVEN).timed(&[26], &["cub"]).tested(Smoke),
        of_doubles("histogram_f64_edges", || Bins::Edges(&*EDGES)).timed(&[26], &[]),
        Case::new("histogram_f32_from_data", |size| from_data(size, false))
            .timed(&[26], &["torch"]),
        Case {
            largest_operand: Box::new(|n| n),
            shortest: 4,
            ..Case::new("histogram_u8_from_data", bytes_from_data).timed(&[26], &[])
        },
        Case {
            largest_operand: Box::new(|n| 8 * n),
            ..Case::new("histogram_i64_from_data", |size| from_data(size, true))
                .timed(&[26], &[])
                .tested(Smoke)
        },
    ]
}

/// Computes a histogram on the CPU: each of the first `live` indices adds its `weight` to its `bin`.
fn sums(
    live: usize,
    bins: u32,
    bin: impl Fn(usize) -> usize + Sync,
    weight: impl Fn(usize) -> i32 + Sync,
) -> Vec<u32> {
    const PIECE: usize = 1 << 22;
    let of_piece = |piece: usize| {
        let mut sums = vec![0; bins as usize];
        (piece * PIECE..live.min((piece + 1) * PIECE))
            .for_each(|index| sums[bin(index)] += weight(index));
        sums
    };
    let pieces: Vec<Vec<i32>> = (0..live.div_ceil(PIECE)).into_par_iter().map(of_piece).collect();
    words(bins as usize, |bin| pieces.iter().map(|sums| sums[bin]).sum::<i32>() as u32)
}

/// Counts `values`, each of which is the number of its bin.
fn by_value(size: Size, bins: u32, values: Vec<u32>) -> Workload {
    let counts = sums(size.live, bins, |index| values[index] as usize, |_| 1);
    Workload::new("histogram", vec![Input(values), Output(counts)], move |on| {
        let binner = Binner::<u32>::new(on.context)?;
        planned!(on, binner.histogram(on.words[0], Bins::ByValue(bins), on.words[1]))
    })
}

/// Counts 16-bit values as a sensor gives them: nearly all in a band of 4,096, and one in 10,000 saturated.
fn peaked(size: Size) -> Workload {
    let value = |index| match random(1, index) % 10_000 {
        0 => u16::MAX.into(),
        _ => 20_000 + random(0, index) % 4096,
    };
    by_value(size, 1 << 16, words(size.len, value))
}

/// Counts random bytes in 256 bins that span them. The first four include 0 and 255, so that each byte has its own bin.
fn bytes_from_data(size: Size) -> Workload {
    let packed = words(size.len / 4, |index| if index == 0 { 0xff00 } else { random(0, index) });
    let values: &[u8] = bytemuck::cast_slice(&packed);
    let counts = sums(size.live, 256, |index| values[index].into(), |_| 1);
    Workload::new("histogram_from_data", vec![Input(packed), Output(counts)], |on| {
        let binner = Binner::<u8>::new(on.context)?;
        planned!(on, binner.histogram(on.packed(0, 4), Bins::FromData(256), on.words[1]))
    })
}

/// Makes a case that counts random bytes, of which four share a word. Each channel has a histogram of its own, and
/// so has each row if there is a `row_length`.
fn of_bytes(name: &str, channels: usize, row_length: Option<usize>) -> Case {
    let workload = move |size: Size| {
        let packed = random_words(size.len / 4);
        let values: &[u8] = bytemuck::cast_slice(&packed);
        let length = row_length.unwrap_or(size.len).max(1);
        let of_row = |row: usize| {
            let live = size.live.saturating_sub(row * length).min(length);
            let cell = |at: usize| at % channels * 256 + usize::from(values[row * length + at]);
            sums(live, 256 * channels as u32, cell, |_| 1)
        };
        let counts =
            (0..(size.len / length).max(1)).into_par_iter().flat_map_iter(of_row).collect();
        Workload::new("histogram_u8", vec![Input(packed), Output(counts)], move |on| {
            let binner = Binner::<u8>::new(on.context)?;
            let histogram = binner.histogram(on.packed(0, 4), Bins::ByValue(256), on.words[1]);
            planned!(on, row_length.into_iter().fold(histogram.channels(channels), Histogram::rows))
        })
    };
    Case {
        largest_operand: Box::new(|n| n),
        shortest: row_length.unwrap_or(channels),
        ..Case::new(name, workload)
    }
}

/// Counts floats from 0 to 1 in `bins`, which must be 256 of equal width, or sums their weights there.
fn floats(size: Size, bins: MakeBins, has_weights: bool) -> Workload {
    let values = words(size.len, |index| ((random(0, index) >> 8) as f32 / 16_777_216.0).to_bits());
    let weight = |index| small_float(random(1, index));
    let whole = |index| if has_weights { f32::from_bits(weight(index)) as i32 } else { 1 };
    let mut counts = sums(size.live, 256, |index| random(0, index) as usize >> 24, whole);
    let mut weights = None;
    if has_weights {
        counts.iter_mut().for_each(|sum| *sum = (*sum as i32 as f32).to_bits());
        weights = Some(Input(words(size.len, weight)));
    }
    let operands = [Input(values), Output(counts)].into_iter().chain(weights).collect();
    Workload::new("histogram_f32", operands, move |on| {
        let binner = Binner::<f32>::new(on.context)?;
        let histogram = binner.histogram(on.words[0], bins(), on.words[1]);
        planned!(on, if has_weights { histogram.weights::<f32>(on.words[2]) } else { histogram })
    })
}

/// Makes a case that counts `f64` from 0 to 1 in `bins`, which must be 256 of equal width.
fn of_doubles(name: &str, bins: MakeBins) -> Case {
    let workload = move |size: Size| {
        let bits = |index| (f64::from(random(0, index)) / 4_294_967_296.0).to_bits();
        let values = words(2 * size.len, |at| (bits(at / 2) >> (at % 2 * 32)) as u32);
        let counts = sums(size.live, 256, |index| random(0, index) as usize >> 24, |_| 1);
        Workload::new("histogram_f64", vec![Input(values), Output(counts)], move |on| {
            let binner = Binner::<f64>::new(on.context)?;
            planned!(on, binner.histogram(on.elements(0, 2), bins(), on.words[1]))
        })
    };
    Case { largest_operand: Box::new(|n| 8 * n), ..Case::new(name, workload) }
}

/// Counts whole numbers in 256 bins that span them, as `i64` if `is_wide` is set, and otherwise as `f32`. The first two
/// are 0 and 2^24, so that the edges of any longer input are exact in both types.
fn from_data(size: Size, is_wide: bool) -> Workload {
    let number =
        |index: usize| if index < 2 { (index as u32) << 24 } else { random(0, index) >> 8 };
    let bin = |index| if size.live == 1 { 128 } else { (number(index) as usize >> 16).min(255) };
    let values = match is_wide {
        true => words(2 * size.len, |at| if at % 2 == 0 { number(at / 2) } else { 0 }),
        false => words(size.len, |index| (number(index) as f32).to_bits()),
    };
    let operands = vec![Input(values), Output(sums(size.live, 256, bin, |_| 1))];
    Workload::new("histogram_from_data", operands, move |on| {
        if is_wide {
            let binner = Binner::<i64>::new(on.context)?;
            return planned!(
                on,
                binner.histogram(on.elements(0, 2), Bins::FromData(256), on.words[1])
            );
        }
        let binner = Binner::<f32>::new(on.context)?;
        planned!(on, binner.histogram(on.words[0], Bins::FromData(256), on.words[1]))
    })
}
