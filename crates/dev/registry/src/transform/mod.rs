//! The cases of transforms, and of maps and predicates that read several columns. Most transforms write as many bytes
//! as they read, so that the benchmark's copy of their inputs moves the same bytes.

use upsweep_scan::{Compactor, Op, Scanner};
use upsweep_transform::internal::TransformTuning;
use upsweep_transform::{Count, F16, Slice, Transformer};

use crate::Depth::{Contracts, Smoke};
use crate::Operand::{InPlace, Input, Output};
use crate::inputs::{random, random_words, words};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Knobs, Operand, Primitive};

pub(crate) const PRIMITIVE: Primitive = Primitive {
    variants: upsweep_transform::variants,
    knobs: Some(Knobs::of::<TransformTuning>()),
    cases,
};

fn cases() -> Vec<Case> {
    let records = |name, bytes: u64, workload: fn(Size) -> Workload| Case {
        largest_operand: Box::new(move |n| bytes * n),
        ..Case::new(name, workload).timed(&[24], &["copy"])
    };
    vec![
        Case::new("transform_u32", plain).timed(&[16, 20, 24, 26], &["copy"]),
        Case::new("transform_u32_in_place", in_place)
            .timed(&[26], &["copy"])
            .tested(Contracts)
            .at(9001),
        Case::new("transform_u32_gpu_count", |size| counted(size, size.len))
            .timed(&[26], &["copy"]),
        Case::new("transform_1000_live", |size| counted(size, size.len.min(1000)))
            .timed(&[26], &[]),
        Case::new("transform_2_to_1", two_to_one).timed(&[26], &["copy"]),
        records("transform_8_bytes", 8, record::<2>),
        records("transform_12_bytes", 12, record::<3>).tested(Smoke).at(9001),
        records("transform_16_bytes", 16, record::<4>),
        records("transform_32_bytes", 32, record::<8>),
        Case::new("transform_u8", bytes).timed(&[28], &["copy"]).tested(Contracts).at(9001),
        Case::new("transform_f16", halves).timed(&[26], &["copy"]),
        records("transform_f64", 8, doubles),
        records("transform_views", 8, views).tested(Smoke).at(9001),
        Case::new("reduce_2_columns", dot_product)
            .timed(&[26], &["copy"])
            .tested(Contracts)
            .at(9001),
        Case::new("select_by_2_columns", select_by)
            .timed(&[26], &["copy"])
            .tested(Contracts)
            .at(9001),
    ]
}

const MIX: &str = "fn transform(x: u32, index: u32) -> u32 { return 3u * x + index; }";

/// Returns what [`MIX`] makes of the first `live` of `input`.
fn mixed(input: &[u32], live: usize) -> Vec<u32> {
    words(live, |index| input[index].wrapping_mul(3).wrapping_add(index as u32))
}

fn plain(size: Size) -> Workload {
    let input = random_words(size.len);
    let output = size.output(mixed(&input, size.live), 1);
    Workload::new("transform", vec![Input(input), output], |on| {
        let mix = Transformer::<u32, u32>::new(on.context, MIX)?;
        planned!(on, mix.transform(on.words[0], on.words[1]))
    })
}

fn in_place(size: Size) -> Workload {
    let before = random_words(size.len);
    let after = [&mixed(&before, size.live), &before[size.live..]].concat();
    Workload::new("transform", vec![InPlace { before, after }], |on| {
        let mix = Transformer::<u32, u32>::new(on.context, MIX)?;
        planned!(on, mix.transform(on.words[0], on.words[0]))
    })
}

/// Transforms the first `live` elements, by a count on the GPU.
fn counted(size: Size, live: usize) -> Workload {
    let mut operands = plain(Size { live, ..size }).operands;
    operands.push(Input(vec![live as u32]));
    Workload::new("transform", operands, |on| {
        let mix = Transformer::<u32, u32>::new(on.context, MIX)?;
        planned!(on, mix.transform(on.words[0], on.words[1]).count(Count::from(on.words[2])))
    })
}

/// Adds two columns, which moves three quarters of the bytes that a copy of both does.
fn two_to_one(size: Size) -> Workload {
    let [a, b] = [0, 1].map(|stream| words(size.len, |index| random(stream, index)));
    let sums = size.output(words(size.live, |index| a[index].wrapping_add(b[index])), 1);
    Workload::new("transform", vec![Input(a), Input(b), sums], |on| {
        let wgsl = "fn transform(a: u32, b: u32) -> u32 { return a + b; }";
        let add = Transformer::<(u32, u32), u32>::new(on.context, wgsl)?;
        planned!(on, add.transform((on.words[0], on.words[1]), on.words[2]))
    })
}

/// Reverses the words of each record, and adds its index to them.
fn record<const WORDS: usize>(size: Size) -> Workload
where
    [u32; WORDS]: bytemuck::Pod,
{
    let input = random_words(size.len * WORDS);
    let reversed = |at: usize| {
        input[at / WORDS * WORDS + WORDS - 1 - at % WORDS].wrapping_add((at / WORDS) as u32)
    };
    let output = size.output(words(size.live * WORDS, reversed), WORDS);
    Workload::new("transform", vec![Input(input), output], |on| {
        let results: String = (0..WORDS).rev().map(|word| format!("x[{word}] + index, ")).collect();
        let wgsl = format!(
            "alias Record = array<u32, {WORDS}>;
            fn transform(x: Record, index: u32) -> Record {{ return Record({results}); }}"
        );
        let reverse = Transformer::<[u32; WORDS], [u32; WORDS]>::new(on.context, &wgsl)?;
        planned!(on, reverse.transform(on.elements(0, WORDS as u64), on.elements(1, WORDS as u64)))
    })
}

/// Returns an output of packed elements of `bits` bits. Its live bits are those of `word`, and the others stay blank.
fn packed_output(size: Size, bits: usize, word: impl Fn(usize) -> u32 + Sync + Send) -> Operand {
    Output(words((size.len * bits).div_ceil(32), |at| {
        let live = ((1u64 << (size.live * bits).saturating_sub(32 * at).min(32)) - 1) as u32;
        (word(at) & live) | (size.blank & !live)
    }))
}

/// Returns `slice` with the length `len` if it has room for that, and otherwise as it is.
fn at_most(slice: Slice<'_>, len: usize) -> Slice<'_> {
    Slice::at(slice.buffer(), slice.offset(), slice.len().min(len as u64))
}

fn bytes(size: Size) -> Workload {
    let input = random_words(size.len.div_ceil(4));
    let mapped =
        |at: usize| u32::from_le_bytes(input[at].to_le_bytes().map(|it| it.wrapping_mul(3)));
    let output = packed_output(size, 8, mapped);
    Workload::new("transform", vec![Input(input), output], move |on| {
        let triple = Transformer::<u8, u8>::new(
            on.context,
            "fn transform(x: u32) -> u32 { return 3u * x; }",
        )?;
        planned!(on, triple.transform(at_most(on.packed(0, 4), size.len), on.packed(1, 4)))
    })
}

/// Doubles 16-bit floats between 1 and 2, which adds 1 to their exponents.
fn halves(size: Size) -> Workload {
    let input = words(size.len.div_ceil(2), |index| random(0, index) & 0x83ff_83ff | 0x3c00_3c00);
    let output = packed_output(size, 16, |at| input[at] + 0x0400_0400);
    Workload::new("transform", vec![Input(input), output], move |on| {
        let double = Transformer::<F16, F16>::new(
            on.context,
            "fn transform(x: f32) -> f32 { return 2.0 * x; }",
        )?;
        planned!(on, double.transform(at_most(on.packed(0, 2), size.len), on.packed(1, 2)))
    })
}

/// Computes `x * x + x` in the software arithmetic that a caller's WGSL has for `f64`.
fn doubles(size: Size) -> Workload {
    let number = |index| f64::from(random(0, index)) / 7.0;
    let word_of = |number: f64, at: usize| (number.to_bits() >> (at % 2 * 32)) as u32;
    let input = words(2 * size.len, |at| word_of(number(at / 2), at));
    let output =
        words(2 * size.live, |at| word_of(number(at / 2) * number(at / 2) + number(at / 2), at));
    Workload::new("transform", vec![Input(input), size.output(output, 2)], |on| {
        let wgsl = "fn transform(x: vec2u) -> vec2u { return f64_add(f64_mul(x, x), x); }";
        let square = Transformer::<f64, f64>::new(on.context, wgsl)?;
        planned!(on, square.transform(on.elements(0, 2), on.elements(1, 2)))
    })
}

/// Reads the second word of pairs through indices, of which some are out of range, where a bitmap has its bit set.
fn views(size: Size) -> Workload {
    const SKIPPED_BITS: usize = 37;
    let pairs = random_words(2 * size.len);
    let indices = words(size.len, |index| index as u32 + random(1, index) % 64);
    // The benchmark's copy moves whole vectors of four words.
    let bitmap = words((SKIPPED_BITS + size.len).div_ceil(128) * 4, |index| random(2, index));
    let chosen = words(size.live, |index| {
        let is_set = bitmap[(SKIPPED_BITS + index) / 32] >> ((SKIPPED_BITS + index) % 32) & 1 == 1;
        if is_set { pairs.get(2 * indices[index] as usize + 1).copied().unwrap_or(0) } else { 7 }
    });
    let operands = vec![Input(pairs), Input(indices), Input(bitmap), size.output(chosen, 1)];
    Workload::new("transform", operands, move |on| {
        let wgsl =
            "fn transform(x: u32, is_valid: bool) -> u32 { return select(7u, x, is_valid); }";
        let coalesce = Transformer::<(u32, bool), u32>::new(on.context, wgsl)?;
        let field = on.elements(0, 2).field(8, 4).through(on.words[1]);
        let validity = at_most(on.packed(2, 32), size.len).bits(SKIPPED_BITS);
        planned!(on, coalesce.transform((field, validity), on.words[3]))
    })
}

/// Sums the products of two columns.
fn dot_product(size: Size) -> Workload {
    let [a, b] = [0, 1].map(|stream| words(size.len, |index| random(stream, index)));
    let products = a.iter().zip(&b).take(size.live).map(|(a, b)| a.wrapping_mul(*b));
    let total = Output(vec![products.fold(0, u32::wrapping_add)]);
    Workload::new("reduce", vec![Input(a), Input(b), total], |on| {
        let wgsl = "fn map(a: u32, b: u32) -> u32 { return a * b; }";
        let dot = Scanner::<u32>::new(on.context, Op::Sum)?.map_columns::<(u32, u32)>(wgsl)?;
        planned!(on, dot.reduce((on.words[0], on.words[1]), on.words[2]))
    })
}

/// Keeps the values of one column where a second is less than a third.
fn select_by(size: Size) -> Workload {
    let [values, a, b] = [0, 1, 2].map(|stream| words(size.len, |index| random(stream, index)));
    let chosen = Vec::from_iter((0..size.live).filter(|&at| a[at] < b[at]).map(|at| values[at]));
    let kept = Output(vec![chosen.len() as u32]);
    Workload::new(
        "select",
        vec![Input(values), Input(a), Input(b), size.output(chosen, 1), kept],
        |on| {
            let wgsl = "fn predicate(a: u32, b: u32) -> bool { return a < b; }";
            let less = Compactor::<(u32, u32)>::with_predicate(on.context, wgsl)?;
            let (compactor, flags) =
                (Compactor::<u32>::new(on.context)?, less.flags((on.words[1], on.words[2])));
            planned!(on, compactor.select(on.words[0], flags, on.words[3], on.words[4]))
        },
    )
}
