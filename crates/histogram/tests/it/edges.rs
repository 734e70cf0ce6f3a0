//! Tests that values on and just beside the edges fall in the right bins.

use std::ops::Range;

use upsweep_histogram::{Bf16, Binner, Bins, F16, Value, blocking};
use upsweep_testkit::{Number, Rng, both_paths, numbers, portable};

use crate::reference::Case;

fn check<T: Value + Number>(path: usize, bins: Bins<'_>) {
    let mut input = numbers::<T>(&mut Rng::with_seed(1), 3000, 3000);
    for edge in Case::<T>::new(&[], bins.clone()).edges {
        let floats = [(edge as f32).next_down(), (edge as f32).next_up()].map(f64::from);
        input.extend(
            [edge - 1.0, edge.next_down(), edge, edge.next_up(), edge + 1.0]
                .into_iter()
                .chain(floats)
                .map(T::from_f64),
        );
    }
    for is_closed in [false, true] {
        Case { is_closed, ..Case::new(&input, bins.clone()) }.check(both_paths()[path]);
    }
}

fn check_type<T: Value + Number>(path: usize) {
    let ranges = [
        0.0..1.0,
        -49.0..98.0,
        0.5..255.5,
        0.0..4294967296.0,
        -3e38..3e38,
        1e-44..1e-40,
        5e9..6e9,
        1e6..1.000001e6,
    ];
    for (range, bins) in ranges.into_iter().zip([10, 3, 1000, 7, 100, 9, 2, 300]) {
        check::<T>(path, Bins::Even(bins, range));
    }
    check::<T>(path, Bins::ByValue(300));
    check::<T>(
        path,
        Bins::Edges(&[f64::NEG_INFINITY, -1.5, -0.0, 0.0, 1.0, 1.0, 200.0, 3e9, f64::INFINITY]),
    );
    check::<T>(path, Bins::Edges(&[-1e30, -1e20]));
    check::<T>(path, Bins::Edges(&[-5.0, 0.0, 0.0]));
}

#[test]
fn integers_meet_the_edges_exactly() {
    check_type::<u8>(0);
    check_type::<i16>(0);
    check_type::<u32>(1);
    check_type::<i32>(1);
    check_type::<u64>(0);
    check_type::<i64>(1);
}

#[test]
fn floats_meet_the_nearest_f32() {
    check_type::<f32>(0);
    check_type::<Bf16>(0);
    check_type::<f32>(1);
    check_type::<F16>(1);
}

#[test]
fn doubles_meet_the_edges_exactly() {
    check_type::<f64>(0);
    let one_step = 1.0..1.0f64.next_up();
    for range in [0.0..1e-320, -1e-310..1e-300, -1e305..1e305, one_step, 1e15..1e15 + 7.0] {
        check::<f64>(0, Bins::Even(50, range));
    }
}

/// A thread checks all its values against the table if any of them is near an edge. So here each workgroup's tile is
/// one value, at some distance from an edge, and nothing but that value decides whether its guess is trusted.
fn check_guesses<T: Value + Number>(step: impl Fn(f64, i32) -> f64, ranges: &[(u32, Range<f64>)]) {
    let (gpu, rng) = (portable(), &mut Rng::with_seed(3));
    let tile = 256 * 8;
    for (bins, range) in ranges {
        let bins = Bins::Even(*bins, range.clone());
        let edges = Case::<T>::new(&[], bins.clone()).edges;
        let mut near_an_edge = |_| {
            let most = 1 << rng.u32(..8);
            vec![T::from_f64(step(edges[rng.usize(..edges.len())], rng.i32(-most..=most))); tile]
        };
        Case::new(&Vec::from_iter((0..100).flat_map(&mut near_an_edge)), bins).check(gpu);
    }
}

#[test]
fn a_guess_is_trusted_only_far_enough_from_an_edge() {
    let in_last_places = |edge: f64, steps| {
        f32::from_bits((edge as f32).to_bits().wrapping_add_signed(steps)).into()
    };
    let ranges = [
        (10, 0.0..1.0),
        (1000, -0.3..0.7),
        (77, 1000.0..1001.0),
        (3000, 1e-3..3e7),
        (9, 0.0..1e-36),
    ];
    check_guesses::<f32>(in_last_places, &ranges);
    let ranges =
        [(16, 0.0..256.0), (7, -100.0..1e3), (999, -2e9..2e9), (300, 0.0..100.0), (5, 1e9..4e9)];
    check_guesses::<i32>(|edge, steps| edge.ceil() + f64::from(steps), &ranges);
    check_guesses::<i64>(|edge, steps| edge.ceil() + f64::from(steps), &ranges);
    let ranges = [(10, 0.0..1.0), (1000, -0.3..0.7), (77, 1e9..1e9 + 1e-3), (9, -1e-308..1e-310)];
    // The steps grow until they pass the error of a guess in `f32`.
    let in_last_places = |edge: f64, steps: i32| {
        f64::from_bits(edge.to_bits().wrapping_add_signed(i64::from(steps).pow(5)))
    };
    check_guesses::<f64>(in_last_places, &ranges);
}

#[test]
fn an_edge_just_past_an_integer_leaves_it_below() {
    // The second edge is 4,290,772,992 + 1 / (2^22 + 1), which an `f64` would round down to the integer.
    let bins = (1 << 22) + 1;
    let counts = blocking::histogram(
        &[4_290_772_992u32],
        Bins::Even(bins, 4_290_772_992.0..4_290_772_993.0),
    )
    .unwrap();
    assert_eq!(counts[0], 1);
}

#[test]
fn edges_on_the_gpu_are_read_on_each_run() {
    let gpu = portable();
    let (input, edges) =
        (numbers::<i16>(&mut Rng::with_seed(2), 5000, 5000), gpu.guarded(&[0i32; 4]));
    let (values, counts) = (gpu.guarded(&input), gpu.guarded(&[9u32; 3]));
    let (binner, bins) = (Binner::<i16>::new(&gpu.context).unwrap(), Bins::GpuEdges(edges.slice()));
    let plan = binner.histogram(values.slice(), bins.clone(), counts.slice()).plan().unwrap();
    for now in [[-40_000, -1, 0, 900], [5, 5, 20_000, 40_000]] {
        edges.write(&now);
        gpu.run(&plan);
        let case = Case { edges: now.map(f64::from).into(), ..Case::new(&input, bins.clone()) };
        assert_eq!(
            Vec::from_iter(counts.read().into_iter().map(f64::from)),
            case.expected(|_| 1.0)
        );
    }
    edges.write(&[9000, -9000, 20_000, 0]);
    let case = Case { edges: vec![0.0; 4], ..Case::new(&input, Bins::GpuEdges(edges.slice())) };
    assert!(case.run::<u32>(gpu, None).iter().sum::<u32>() <= 5000);
}
