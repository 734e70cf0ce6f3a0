//! Sorts that go through the keys' ordinals: packed keys, axes, and the forms of an argsort's indices.

use upsweep_radix_sort::{Bf16, Count, Error, F16, Key, Sort, Sorter, blocking};
use upsweep_testkit::{
    Gpu, Maybe, Number, Ordered, Rng, assert_same, bits_of, both_paths, live_lines, numbers,
    portable, run_on_garbage,
};

use crate::reference::with_small_tiles;

/// Checks one sort of this shape or of these segments, with every other option chosen at random.
fn check<K: Key + Number>(gpu: &Gpu, rng: &mut Rng, shape: [usize; 3], offsets: Option<&[u32]>) {
    let ([outer, length, inner], len) = (shape, shape.iter().product());
    let order = Ordered { descending: rng.bool(), numeric: rng.bool() };
    let (is_argsort, is_apart, in_line) = (rng.bool(), rng.bool(), offsets.is_none() && rng.bool());
    let (live, is_on_gpu) = (if rng.bool() { len } else { rng.usize(..=len) }, rng.bool());
    let has_values = !is_argsort && rng.bool();
    let distinct = [3, 40, len][rng.usize(..3)];
    let (keys, blank) = (numbers::<K>(rng, len, distinct), numbers::<K>(rng, len, len));
    let values: Vec<[u32; 2]> = (0..len).map(|_| [rng.u32(..), rng.u32(..)]).collect();
    let (on_gpu, output, indices) =
        (gpu.guarded(&keys), gpu.guarded(&blank), gpu.guarded(&vec![7u32; len]));
    let (moved, count) = (gpu.guarded(&values), gpu.guarded(&[live as u32]));
    let (is_wide, wide_indices) = (rng.bool(), gpu.guarded(&vec![7i64; len]));
    let marks = offsets.map(|offsets| gpu.guarded(offsets));

    let sorter = Sorter::<K, [u32; 2]>::new(&gpu.context).unwrap();
    let sort = match is_argsort {
        true => sorter
            .argsort(on_gpu.slice(), if is_wide { wide_indices.slice() } else { indices.slice() })
            .when(is_wide, Sort::i64_indices)
            .when(in_line, Sort::indices_in_line),
        false if has_values => sorter.pairs(on_gpu.slice(), moved.slice()),
        false => sorter.keys(on_gpu.slice()),
    };
    let sort = match &marks {
        Some(marks) => sort.segments(marks.slice()),
        None => sort.axis(outer, length, inner),
    };
    let sort = sort
        .when(is_apart, |sort| sort.output(output.slice()))
        .when(order.descending, Sort::descending)
        .when(!order.numeric, Sort::total_order)
        .count(if is_on_gpu { count.count() } else { Count::fixed(live) });
    run_on_garbage!(gpu, sort).unwrap();

    let segment = |ends: &[u32]| (ends[0] as usize..live.min(ends[1] as usize)).collect();
    let lines = offsets.map_or(live_lines(shape, live), |it| it.windows(2).map(segment).collect());
    let (mut expected, mut expected_values, mut expected_indices) =
        ([keys.clone(), blank], values.clone(), vec![7; len]);
    for line in lines {
        for (&place, origin) in line.iter().zip(order.argsort(&keys, &line)) {
            if is_apart || !is_argsort {
                expected[usize::from(is_apart)][place] = keys[origin];
            }
            match is_argsort {
                true => {
                    expected_indices[place] =
                        if in_line { origin / inner % length } else { origin } as i64
                }
                false if has_values => expected_values[place] = values[origin],
                false => {}
            }
        }
    }
    let what = format!("{gpu}, {} {shape:?}, {live} live, {order:?}", std::any::type_name::<K>());
    assert_same(&bits_of(&on_gpu.read()), &bits_of(&expected[0]), &what);
    assert_same(&bits_of(&output.read()), &bits_of(&expected[1]), &what);
    assert_same(&moved.read(), &expected_values, &what);
    let narrow_indices = indices.read().into_iter().map(i64::from).collect();
    assert_same(
        &if is_wide { wide_indices.read() } else { narrow_indices },
        &expected_indices,
        &what,
    );
}

fn check_type<K: Key + Number>(path: usize) {
    let (gpu, rng) = (&with_small_tiles(both_paths()[path]), &mut Rng::with_seed(16));
    let shapes = [
        [1, 1, 1],
        [0, 4, 2],
        [1, 2001, 1],
        [7, 33, 1],
        [3, 9, 5],
        [2, 301, 3],
        [40, 1, 3],
        [1, 17, 130],
        [2, 64, 9],
        [1, 128, 2],
        [1, 129, 2],
    ];
    for _ in 0..6 {
        shapes.into_iter().for_each(|shape| check::<K>(gpu, rng, shape, None));
        check::<K>(gpu, rng, [1, 900, 1], Some(&[3, 4, 4, 35, 700, 891]));
    }
}

#[test]
fn packed_keys() {
    check_type::<u16>(0);
    check_type::<i16>(0);
    check_type::<F16>(1);
    check_type::<Bf16>(1);
}

#[test]
fn bytes() {
    check_type::<u8>(0);
    check_type::<i8>(1);
}

/// Values of one word move in the sort's own pass, and wider ones are gathered afterwards.
#[test]
fn bytes_take_values_of_any_width_along() {
    fn check<const WORDS: usize>(is_apart: bool) {
        let (gpu, len) = (with_small_tiles(portable()), 5003);
        let keys = numbers::<i8>(&mut Rng::with_seed(8), len, 200);
        let values = Vec::from_iter((0..len as u32).map(|index| [index; WORDS]));
        let (on_gpu, moved, output) =
            (gpu.guarded(&keys), gpu.guarded(&values), gpu.guarded(&vec![[7u32; WORDS]; len]));
        let sorter = Sorter::<i8, [u32; WORDS]>::new(&gpu.context).unwrap();
        let sort = sorter.pairs(on_gpu.slice(), moved.slice());
        run_on_garbage!(gpu, sort.when(is_apart, |it| it.output_values(output.slice()))).unwrap();
        let mut pairs = Vec::from_iter(keys.into_iter().zip(values));
        pairs.sort_by_key(|pair| pair.0);
        let sorted = on_gpu.read().into_iter().zip(if is_apart { output } else { moved }.read());
        assert_same(&Vec::from_iter(sorted), &pairs, &gpu);
    }
    for is_apart in [false, true] {
        check::<1>(is_apart);
        check::<3>(is_apart);
    }
}

#[test]
fn whole_words() {
    check_type::<f32>(0);
    check_type::<i32>(0);
    check_type::<f64>(1);
}

/// The ends of long columns that lie past the count are sorted along as padding, which no live key may order after.
#[test]
fn a_count_that_cuts_long_columns_of_floats_alone() {
    let gpu = with_small_tiles(portable());
    let (shape, live) = ([1, 200, 3], 301);
    let keys = numbers::<f32>(&mut Rng::with_seed(1), 600, 40);
    let sorter = Sorter::<f32>::new(&gpu.context).unwrap();
    for (descending, numeric) in [(false, false), (false, true), (true, false), (true, true)] {
        let (on_gpu, count) = (gpu.guarded(&keys), gpu.guarded(&[live as u32]));
        let sort = sorter.keys(on_gpu.slice()).axis(1, 200, 3).count(count.count());
        let sort = sort.when(descending, Sort::descending).when(!numeric, Sort::total_order);
        run_on_garbage!(gpu, sort).unwrap();
        let mut expected = keys.clone();
        for line in live_lines(shape, live) {
            let sorted = Ordered { descending, numeric }.argsort(&keys, &line);
            line.iter().zip(sorted).for_each(|(&place, origin)| expected[place] = keys[origin]);
        }
        assert_same(&bits_of(&on_gpu.read()), &bits_of(&expected), &gpu);
    }
}

#[test]
fn records_in_numeric_order_and_some_bits_of_packed_keys() {
    let gpu = portable();
    let nan = (-f32::NAN).to_bits();
    let records = gpu.guarded(&[[nan, 1], [0, 2], [1 << 31, 3], [(-2f32).to_bits(), 4u32]]);
    let sorter = Sorter::<f32>::new(&gpu.context).unwrap();
    run_on_garbage!(gpu, sorter.records(records.slice()).numeric()).unwrap();
    assert_eq!(records.read(), [[(-2f32).to_bits(), 4], [0, 2], [1 << 31, 3], [nan, 1]]);

    let (keys, sorter) =
        (gpu.guarded(&[0x21u16, 0x12, 0x20]), Sorter::<u16>::new(&gpu.context).unwrap());
    run_on_garbage!(gpu, sorter.keys(keys.slice()).bits(4..16)).unwrap();
    assert_eq!(keys.read(), [0x12, 0x21, 0x20]);

    let mut odd = [3i16, -1, 2];
    assert_eq!(blocking::argsort(&odd).unwrap(), [1, 2, 0]);
    blocking::sort(&mut odd).unwrap();
    assert_eq!(odd, [-1, 2, 3]);
}

#[test]
fn what_does_not_go_together_is_named() {
    let gpu = portable();
    let (keys, words) = (gpu.guarded(&[0u16; 6]), gpu.guarded(&[0u32; 6]));
    let sorter = Sorter::<u16>::new(&gpu.context).unwrap();
    let (keys, words) = (keys.slice(), words.slice());
    let refused = [
        (sorter.keys(keys).axis(1, 4, 2).plan(), "axis"),
        (sorter.keys(keys).axis(1, 3, 2).segments(words).plan(), "axis"),
        (sorter.keys(keys).bits(0..17).plan(), "bits"),
        (sorter.keys(keys).indices_in_line().plan(), "indices_in_line"),
        (sorter.argsort(keys, words).segments(words).indices_in_line().plan(), "indices_in_line"),
        (sorter.keys(keys).i64_indices().plan(), "i64_indices"),
        (sorter.records(words).plan(), "records"),
        (sorter.key_ranges(keys, words).plan(), "keys"),
    ];
    for (result, name) in refused {
        assert!(
            matches!(result, Err(Error::InvalidArgument { argument, .. }) if argument == name),
            "{name}: {result:?}"
        );
    }
}
