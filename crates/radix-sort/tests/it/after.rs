//! The steps that follow a sort: a gather, and the table of key ranges.

use proptest::prelude::*;
use upsweep_radix_sort::{Count, Error, Gatherer, Sorter};
use upsweep_testkit::{assert_same, both_paths, portable, proptest_config, random_words};

use crate::reference::keys;

#[test]
fn an_index_out_of_range_gathers_zeros() {
    for gpu in both_paths() {
        let (values, indices) = (gpu.guarded(&[10u32, 20]), gpu.guarded(&[1, 2, u32::MAX, 0]));
        let sorter = Sorter::<u32>::new(&gpu.context).unwrap();
        for (len, expected) in [(2, [20, 0, 0, 10]), (0, [0; 4])] {
            let output = gpu.guarded(&[7u32; 4]);
            gpu.run(
                &sorter
                    .gather(values.slice_of(len), indices.slice(), output.slice())
                    .plan()
                    .unwrap(),
            );
            assert_eq!(output.read(), expected);
        }
    }
}

/// The counts end at every place within a word, whose other bytes must keep what they hold.
#[test]
fn values_that_are_not_whole_words() {
    fn check<const BYTES: usize>() {
        let (gpu, len) = (portable(), 5003);
        let bytes = random_words(3, 301 * BYTES);
        let values: &[[u8; BYTES]] = &bytemuck::cast_slice(&bytes)[..301];
        let mut indices: Vec<_> = random_words(4, len).iter().map(|word| word % 310).collect();
        indices[1] = u32::MAX;
        let (source, order) = (gpu.guarded(values), gpu.guarded(&indices));
        let gatherer = Gatherer::<[u8; BYTES]>::new(&gpu.context).unwrap();
        for (turn, live) in [0, 1, 2, 3, 4, 2048, 2049, 4098, len].into_iter().enumerate() {
            let (output, count) =
                (gpu.guarded(&vec![[7u8; BYTES]; len]), gpu.guarded(&[live as u32]));
            let known = if turn == 3 { 0 } else { values.len() };
            let gather = gatherer.gather(source.slice_of(known), order.slice(), output.slice());
            let count = if turn % 2 == 0 { count.count() } else { Count::fixed(live) };
            gpu.run(&gather.count(count).plan().unwrap());
            let picked = |&index: &u32| *values[..known].get(index as usize).unwrap_or(&[0; BYTES]);
            let mut expected = Vec::from_iter(indices[..live].iter().map(picked));
            expected.resize(len, [7; BYTES]);
            assert_same(&output.read(), &expected, format!("{live} values of {BYTES} bytes"));
        }
    }
    check::<1>();
    check::<2>();
    check::<3>();
    check::<6>();
    let empty = Gatherer::<()>::new(&portable().context);
    assert!(matches!(empty, Err(Error::InvalidArgument { argument: "V", .. })));
}

#[test]
fn a_table_so_long_that_a_thread_takes_several_entries() {
    let (gpu, entries) = (portable(), (1 << 21) + 77);
    let mut cells: Vec<_> =
        random_words(1, 300).iter().map(|word| word % (entries + 9999)).collect();
    cells.sort();
    let below = |key| cells.partition_point(|&cell| cell < key) as u32;
    let expected: Vec<_> = (0..entries).map(|key| [below(key), below(key + 1)]).collect();
    let (keys, table) = (gpu.guarded(&cells), gpu.guarded(&vec![[9u32; 2]; entries as usize]));
    let sorter = Sorter::<u32>::new(&gpu.context).unwrap();
    gpu.run(&sorter.key_ranges(keys.slice(), table.slice()).plan().unwrap());
    assert_same(&table.read(), &expected, gpu);
}

/// With a count on the GPU, each workgroup of a gather this long takes more than one tile.
#[test]
fn a_long_gather_with_a_count_on_the_gpu() {
    let (gpu, len, live) = (portable(), 70_000, 69_001);
    let values: Vec<[u32; 64]> = bytemuck::pod_collect_to_vec(&random_words(1, 64 * 9));
    let indices: Vec<_> = random_words(2, len).iter().map(|word| word % 9).collect();
    let (source, order) = (gpu.guarded(&values), gpu.guarded(&indices));
    let (output, count) = (gpu.guarded(&vec![[7u32; 64]; len]), gpu.guarded(&[live as u32]));
    let gatherer = Gatherer::<[u32; 64]>::new(&gpu.context).unwrap();
    let gather = gatherer.gather(source.slice(), order.slice(), output.slice());
    gpu.run(&gather.count(count.count()).plan().unwrap());
    let mut expected: Vec<_> = indices[..live].iter().map(|&it| values[it as usize]).collect();
    expected.resize(len, [7; 64]);
    assert_same(&output.read(), &expected, gpu);
}

proptest! {
    #![proptest_config(proptest_config!(24))]

    #[test]
    fn gather(seed: u64, len in 0..900usize, wanted in 0..2000usize, count in 0..2500usize) {
        let values: Vec<[u32; 3]> = bytemuck::pod_collect_to_vec(&random_words(seed, 3 * len));
        let indices: Vec<_> = random_words(!seed, wanted).iter().map(|&word| if word % 9 == 0 { word } else { word % 900 }).collect();
        let pick = |(i, &index): (usize, &u32)| if i < count { *values.get(index as usize).unwrap_or(&[0; 3]) } else { [7; 3] };
        let expected: Vec<_> = indices.iter().enumerate().map(pick).collect();
        for gpu in both_paths() {
            let (source, order, live) = (gpu.guarded(&values), gpu.guarded(&indices), gpu.guarded(&[count as u32]));
            let output = gpu.guarded(&vec![[7u32; 3]; wanted]);
            let gatherer = Gatherer::<[u32; 3]>::new(&gpu.context).unwrap();
            gpu.run(&gatherer.gather(source.slice(), order.slice(), output.slice()).count(live.count()).plan().unwrap());
            prop_assert_eq!(&output.read(), &expected);
        }
    }

    #[test]
    fn key_ranges(seed: u64, len in 0..2000usize, count in 0..2500usize, bound in 0..700u32) {
        let mut tiles: Vec<_> = random_words(seed, len).iter().map(|word| word % 600).collect();
        tiles.sort();
        let below = |key| tiles.iter().take(count).filter(|&&tile| tile < key).count() as u32;
        let expected: Vec<_> = (0..bound).map(|key| [below(key), below(key + 1)]).collect();
        let wide: Vec<_> = keys::<u64>(seed, len, !0).iter().zip(&tiles).map(|(noise, &tile)| noise & !(0x1fff << 25) | u64::from(tile) << 25).collect();
        for gpu in both_paths() {
            let (narrow, wide, live) = (gpu.guarded(&tiles), gpu.guarded(&wide), gpu.guarded(&[count as u32]));
            let tables = [(); 2].map(|()| gpu.guarded(&vec![[9u32; 2]; bound as usize]));
            let sorters = (Sorter::<u32>::new(&gpu.context).unwrap(), Sorter::<u64>::new(&gpu.context).unwrap());
            gpu.run(&sorters.0.key_ranges(narrow.slice(), tables[0].slice()).count(live.count()).plan().unwrap());
            gpu.run(&sorters.1.key_ranges(wide.slice(), tables[1].slice()).bits(25..38).count(live.count()).plan().unwrap());
            prop_assert_eq!(&tables[0].read(), &expected);
            prop_assert_eq!(&tables[1].read(), &expected);
        }
    }
}
