//! Tests compactions of 8- and 16-bit elements, which share their words, against the CPU.

use upsweep_scan::{Compaction, Compactor, Error, F16, blocking};
use upsweep_testkit::{
    Gpu, Number, Ordered, Rng, assert_same, bits_of, both_paths, numbers, portable, run_on_garbage,
};

use crate::reference::{UNTOUCHED, with_small_tiles};

/// Checks the compactions of `len` values, with a random count, room and share of set flags.
fn check<T: Number>(gpu: &Gpu, rng: &mut Rng, len: usize) {
    let mut cut = || if rng.bool() { len } else { rng.usize(..=len) };
    let (count, room) = (cut(), cut());
    let (distinct, in_1000) = ([2, 200][rng.usize(..2)], [2, 50, 500, 1000][rng.usize(..4)]);
    let (values, blank) = (numbers::<T>(rng, len, distinct), numbers::<T>(rng, len, len));
    let flags = Vec::from_iter((0..len).map(|_| u8::from(rng.u32(..1000) < in_1000)));
    let (on_gpu, flags_on_gpu) = (gpu.guarded(&values), gpu.guarded(&flags));
    let (live, kept) = (gpu.guarded(&[count as u32]), gpu.guarded(&[UNTOUCHED]));
    let (input, flag_bytes) = (on_gpu.slice(), flags_on_gpu.slice());
    let compactor = Compactor::<T>::new(&gpu.context).unwrap();
    let what = format!("{gpu}, {count} of {len} {} into {room}", std::any::type_name::<T>());
    let run = |compaction: Compaction<'_>| {
        run_on_garbage!(gpu, compaction.count(live.count())).unwrap();
        kept.read()[0] as usize
    };
    let assert_holds = |output: Vec<T>, indices: &[usize]| {
        let mut expected = blank[..output.len()].to_vec();
        expected.iter_mut().zip(indices).for_each(|(slot, &index)| *slot = values[index]);
        assert_same(&bits_of(&output), &bits_of(&expected), &what);
    };
    let assert_words = |words: Vec<u32>, expected: Vec<usize>| {
        let expected = expected.into_iter().map(|it| it as u32).chain(std::iter::repeat(UNTOUCHED));
        assert_same(&words, &Vec::from_iter(expected.take(words.len())), &what);
    };
    let outputs = |len| (gpu.guarded(&blank[..len]), gpu.guarded(&vec![UNTOUCHED; len]));

    let (chosen, others): (Vec<_>, Vec<_>) = (0..count).partition(|&index| flags[index] != 0);
    let (output, indices) = outputs(room);
    let select = compactor.select(input, flag_bytes, output.slice(), kept.slice());
    assert_eq!(run(select.byte_flags().with_indices(indices.slice())), chosen.len());
    assert_holds(output.read(), &chosen);
    assert_words(indices.read(), chosen.clone());

    let (output, numbers) = outputs(len);
    let partition = compactor.partition(input, flag_bytes, output.slice(), kept.slice());
    assert_eq!(run(partition.byte_flags()), chosen.len());
    assert_holds(output.read(), &[chosen, others].concat());

    let (all, order) = (Vec::from_iter(0..count), Ordered { descending: false, numeric: true });
    let runs = Vec::from_iter(all.chunk_by(|&a, &b| order.compare(values[a], values[b]).is_eq()));
    assert_eq!(run(compactor.run_numbers(input, numbers.slice(), kept.slice())), runs.len());
    assert_words(numbers.read(), (0..runs.len()).flat_map(|it| vec![it; runs[it].len()]).collect());

    let (output, lengths) = outputs(room);
    let encode = compactor.run_lengths(input, output.slice(), lengths.slice(), kept.slice());
    assert_eq!(run(encode), runs.len());
    assert_holds(output.read(), &Vec::from_iter(runs.iter().map(|run| run[run.len() - 1])));
    assert_words(lengths.read(), runs.iter().map(|run| run.len()).collect());
}

fn check_type<T: Number>(gpu: &Gpu) {
    let rng = &mut Rng::with_seed(8);
    for len in [0, 1, 2, 3, 7, 4096, 4097, 9001, 30_002].repeat(4) {
        check::<T>(gpu, rng, len);
    }
}

#[test]
fn bytes() {
    check_type::<u8>(both_paths()[1]);
}

#[test]
fn halves_whose_zeros_and_nans_tie() {
    check_type::<F16>(&with_small_tiles(portable()));
}

#[test]
fn late_tiles_are_loaded_again() {
    let (gpu, fallbacks) = portable().with_stalls(3);
    let (values, rng) = (Vec::from_iter((0..100_001).map(|it| it as u16)), &mut Rng::with_seed(1));
    let flags = Vec::from_iter(values.iter().map(|_| rng.u32(..2)));
    let expected =
        Vec::from_iter(values.iter().zip(&flags).filter(|it| *it.1 != 0).map(|it| *it.0));
    let (input, flags) = (gpu.guarded(&values), gpu.guarded(&flags));
    let (output, kept) = (gpu.guarded(&vec![7u16; expected.len()]), gpu.guarded(&[UNTOUCHED]));
    let compactor = Compactor::<u16>::new(&gpu.context).unwrap();
    let select = compactor.select(input.slice(), flags.slice(), output.slice(), kept.slice());
    run_on_garbage!(gpu, select).unwrap();
    assert_same(&output.read(), &expected, &gpu);
    assert!(gpu.read::<u32>(&fallbacks)[0] > 0);
}

#[test]
fn a_predicate_gets_the_widened_number() {
    let mut bytes = [5i8, -128, 127, -1, 0];
    let is_negative = "fn predicate(x: i32) -> bool { return x < 0; }";
    assert_eq!(blocking::partition(&mut bytes, is_negative).unwrap(), 2);
    assert_eq!(bytes, [-128, -1, 5, 127, 0]);
    let halves = [0.25, 3.0, -7.0].map(F16::from_f64);
    let is_large = "fn predicate(x: f32) -> bool { return abs(x) > 1.0; }";
    assert_eq!(blocking::select_if(&halves, is_large).unwrap(), halves[1..]);
    assert_eq!(blocking::unique(&[-1i16, -1, 255, 0, 0]).unwrap(), [-1, 255, 0]);
}

#[test]
fn other_sizes_that_are_not_whole_words_are_refused() {
    let compactor = Compactor::<[u8; 3]>::new(&portable().context);
    assert!(matches!(compactor, Err(Error::InvalidArgument { argument: "T", .. })));
}
