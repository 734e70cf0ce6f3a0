//! Transforms of typed arrays, whose counts travel.

use upsweep_testkit::portable;
use upsweep_transform::{Array, Sequence, Transformer};

const ADD: &str = "fn transform(a: u32, b: u32) -> u32 { return a + b; }";

#[test]
fn a_view_keeps_its_count_and_the_output_gets_it() {
    let gpu = portable();
    let add = Transformer::<(u32, u32), u32>::new(&gpu.context, ADD).unwrap();
    let values = Array::upload(&gpu.context, &[10u32, 20, 30]).unwrap();
    let records = Array::<[u32; 2]>::with_capacity(&gpu.context, 3).unwrap();
    let indices = Array::<u32>::with_capacity(&gpu.context, 3).unwrap();
    records.write(&gpu.queue, &[[1, 2], [3, 4]]).unwrap();
    indices.write(&gpu.queue, &[2]).unwrap();

    let run = |input, expected: [u32; 3], live: u32| {
        let (words, count) = (gpu.guarded(&[7u32; 3]), gpu.guarded(&[99u32]));
        let output = Array::<u32>::wrap(words.slice()).with_count(count.slice()).unwrap();
        gpu.run(&add.transform((&values, input), &output).plan().unwrap());
        assert_eq!((words.read(), count.read()), (expected.into(), vec![live]));
    };
    run(records.field(4), [12, 24, 7], 2);
    run(values.through(&indices), [40, 7, 7], 1);

    // An array that is changed in place keeps its count, so here all three elements stay live.
    gpu.run(&add.transform((&values, &indices), &values).plan().unwrap());
    assert_eq!(values.read_blocking(&gpu.context, &gpu.queue).unwrap(), [12, 20, 30]);

    // An output without a count would hide how many of its elements are stale.
    let plain = Array::<u32>::zeros(&gpu.context, 3).unwrap();
    let error = add.transform((&values, &indices), &plain).plan().unwrap_err();
    assert!(
        error.to_string().starts_with("`output`: the number of results is known only on the GPU"),
        "{error}"
    );
}

#[test]
fn a_sequence_fills_an_array_and_changes_it_in_place() {
    let gpu = portable();
    let iota =
        Transformer::<(), u32>::new(&gpu.context, "fn transform(i: u32) -> u32 { return i; }")
            .unwrap();
    let add = Transformer::<(u32, u32), u32>::new(&gpu.context, ADD).unwrap();
    let (count, output) = (gpu.guarded(&[3u32]), gpu.guarded(&[7u32; 5]));
    let mut sequence = Sequence::new(&gpu.context);
    let [numbers, doubled] = [5; 2].map(|len| sequence.array::<u32>(len));
    sequence.add(iota.transform((), &numbers).count(count.count())).unwrap();
    sequence.add(add.transform((&numbers, &numbers), &doubled)).unwrap();
    sequence.add(add.transform((&numbers, &doubled), &doubled)).unwrap();
    sequence.add(add.transform((&numbers, &doubled), output.slice())).unwrap();
    gpu.run(&sequence.plan().unwrap());
    assert_eq!(output.read(), [0, 4, 8, 7, 7]);
}
