//! Tests 64-bit values: integers that an `f64` cannot tell apart, and every way of holding the cells.

use upsweep_histogram::{Binner, Bins, blocking};
use upsweep_testkit::{Rng, assert_same, both_paths, portable};

use crate::reference::Case;

#[test]
fn even_edges_of_huge_integers_are_exact() {
    let thirds = [u64::MAX / 3, u64::MAX / 3 + 1, u64::MAX / 3 * 2, u64::MAX / 3 * 2 + 1, u64::MAX];
    let counts = blocking::histogram(&thirds, Bins::Even(3, 0.0..2f64.powi(64))).unwrap();
    assert_eq!(counts, [1, 2, 2]);
    // Neighbouring `f64` lie 256 apart here, and each bin has two nanoseconds.
    let start = -1_700_000_000_000_000_000i64;
    let bins = Bins::Even(512, start as f64..(start + 1024) as f64);
    let times = Vec::from_iter(start - 5..start + 1030);
    assert_eq!(blocking::histogram(&times, bins).unwrap(), [2; 512]);
}

#[test]
fn edges_on_the_gpu_have_the_type_of_the_values() {
    let (gpu, top) = (portable(), i64::MAX);
    let values = gpu.guarded(&[i64::MIN, -1, top - 3, top - 2, top - 1, top, top]);
    let (edges, counts) = (gpu.guarded(&[-1, top - 2, top]), gpu.guarded(&[9u32; 2]));
    let binner = Binner::<i64>::new(&gpu.context).unwrap();
    let histogram = binner.histogram(values.slice(), Bins::GpuEdges(edges.slice()), counts.slice());
    gpu.run(&histogram.clone().plan().unwrap());
    assert_eq!(counts.read(), [2, 2]);
    gpu.run(&histogram.closed().plan().unwrap());
    assert_eq!(counts.read(), [2, 4]);
}

/// These shapes take privatized cells, strips of channels, strips of bins and the cache.
#[test]
fn rows_channels_and_weights() {
    let rng = &mut Rng::with_seed(64);
    let input = Vec::from_iter((0..48_000).map(|_| rng.f64() * 2.2 - 1.1));
    let weights = Vec::from_iter(input.iter().map(|_| rng.i32(-9..10) as f32));
    for (turn, (rows, channels, bins)) in
        [(1, 1, 7), (16, 3, 20), (2, 40, 300), (1, 1, 7000), (3, 2, 90_000)].into_iter().enumerate()
    {
        let case = Case {
            rows,
            channels,
            live: input.len() - 1001 * turn,
            count_on_gpu: turn % 2 == 1,
            accumulates: turn == 2,
            ..Case::new(&input, Bins::Even(bins, -1.0..1.0))
        };
        let gpu = both_paths()[turn % 2];
        case.check(gpu);
        if turn == 1 || turn == 2 {
            let sums = Vec::from_iter(case.run(gpu, Some(&weights)).into_iter().map(f64::from));
            assert_same(&sums, &case.expected(|index| weights[index].into()), gpu);
        }
    }
}
