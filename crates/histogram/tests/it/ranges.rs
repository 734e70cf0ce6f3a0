//! Tests bins whose range is found from the data.

use upsweep_histogram::{Bf16, Binner, Bins, Error, F16, Value, blocking};
use upsweep_testkit::{
    Gpu, Number, Rng, assert_same, both_paths, numbers, portable, run_on_garbage,
};

use crate::reference::{Case, integer};

/// Returns NumPy's range for `values`.
fn range_of<T: Number>(values: &[T]) -> (f64, f64) {
    let finite = values.iter().map(|it| it.to_f64()).filter(|it| it.is_finite());
    let are_equal = values.iter().all(|it| T::IS_FLOAT || it.total_order(values[0]).is_eq());
    match (finite.clone().reduce(f64::min), finite.reduce(f64::max)) {
        (Some(low), Some(high)) if low == high && are_equal => (low - 0.5, high + 0.5),
        (low, high) => (low.unwrap_or(0.0), high.unwrap_or(1.0)),
    }
}

/// Counts integers in exact arithmetic.
fn integer_counts<T: Number>(values: &[T], bins: u32) -> Vec<f64> {
    let (values, bins) = (Vec::from_iter(values.iter().map(|&it| integer(it))), i128::from(bins));
    let [low, high] = [values.iter().min(), values.iter().max()].map(|it| *it.unwrap_or(&0));
    let mut counts = vec![0.0; bins as usize];
    for value in values {
        let bin = if low == high { bins / 2 } else { (value - low) * bins / (high - low) };
        counts[bin.min(bins - 1) as usize] += 1.0;
    }
    counts
}

/// Checks the edges and the counts for the first `live` elements of `input`, and returns the edges.
fn check<T: Value + Number>(gpu: &Gpu, input: &[T], live: usize, bins: u32) -> Vec<f64> {
    let (values, count) = (gpu.guarded(input), gpu.guarded(&[live as u32]));
    let (counts, edges) =
        (gpu.guarded(&vec![9u32; bins as usize]), gpu.guarded(&vec![9f64; bins as usize + 1]));
    let binner = Binner::<T>::new(&gpu.context).unwrap();
    let histogram = binner.histogram(values.slice(), Bins::FromData(bins), counts.slice());
    run_on_garbage!(gpu, histogram.output_edges(edges.slice()).count(count.count())).unwrap();

    let (low, high) = range_of(&input[..live]);
    let what = format!("{live} {} in {bins} bins of {low:e}..{high:e}", std::any::type_name::<T>());
    // Scaling by a power of two keeps a huge width finite, and changes no rounding.
    let scale = if low.abs().max(high.abs()) > 1e290 { 2f64.powi(-60) } else { 1.0 };
    let offset = |edge| (high * scale - low * scale) * f64::from(edge) / f64::from(bins);
    let inner = (1..bins).map(|edge| (low * scale + offset(edge)) / scale);
    let is_single = T::IS_FLOAT && size_of::<T>() < 8;
    let rounded = |edge: f64| if is_single { f64::from(edge as f32) } else { edge };
    let expected = Vec::from_iter([low].into_iter().chain(inner).chain([high]).map(rounded));
    assert_same(&edges.read(), &expected, &what);

    let case = Case { live, is_closed: true, ..Case::new(input, Bins::Edges(&expected)) };
    let right =
        if T::IS_FLOAT { case.expected(|_| 1.0) } else { integer_counts(&input[..live], bins) };
    assert_same(&Vec::from_iter(counts.read().into_iter().map(f64::from)), &right, &what);
    expected
}

fn check_type<T: Value + Number>(path: usize) {
    let (gpu, rng) = (both_paths()[path], &mut Rng::with_seed(5));
    // Few distinct bit patterns give ranges of every size, and inputs that are all equal or have no finite value.
    for distinct in [1, 1, 1, 2, 2, 2, 2, 3, 3, 5, 300, 9000] {
        let input = numbers::<T>(rng, 9003, distinct);
        check(gpu, &input, rng.usize(8000..=9003), rng.u32(1..600));
    }
    for (low, width) in
        [(0.0, 100.0), (-3.0, 7.0), (1e3, 1.0), (1e9, 1e9), (0.0, 1e-40), (1.0, 1e-14)]
    {
        let mut input = Vec::from_iter((0..3000).map(|_| T::from_f64(low + width * rng.f64())));
        let bins = rng.u32(1..300);
        // Add values on and beside the edges. Each fills a thread, so that no other value has its guess checked.
        let edges = check(gpu, &input, 3000, bins);
        for _ in 0..20 {
            let edge = edges[rng.usize(..edges.len())];
            let near = edge + width * (rng.f64() - 0.5) * 0.1f64.powi(rng.i32(2..20));
            input.extend([T::from_f64(near.clamp(edges[0], edges[edges.len() - 1])); 4096]);
        }
        check(gpu, &input, input.len(), bins);
    }
    let awkward = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, f64::MAX, f64::MIN]
        .map(T::from_f64);
    for live in 0..=awkward.len() {
        check(gpu, &awkward, live, 4);
    }
    for bins in [1, 2, 5] {
        check(gpu, &awkward[1..], 1, bins);
    }
    check::<T>(gpu, &[], 0, 3);
}

#[test]
fn integers_get_exact_edges() {
    check_type::<u8>(0);
    check_type::<i16>(1);
    check_type::<i32>(0);
    check_type::<u64>(0);
    check_type::<i64>(1);
}

#[test]
fn floats_get_the_edges_of_their_finite_values() {
    check_type::<F16>(0);
    check_type::<Bf16>(1);
    check_type::<f32>(0);
    check_type::<f64>(1);
}

/// Each workgroup that finds an extent then takes several tiles.
#[test]
fn the_extremes_of_a_long_input_may_lie_anywhere() {
    let mut input = vec![5i64; 1_100_000];
    (input[700_001], input[1_099_999]) = (-4, 16);
    assert_eq!(check(portable(), &input, input.len(), 2), [-4.0, 6.0, 16.0]);
}

#[test]
fn rows_share_the_range_and_every_run_finds_it_again() {
    let gpu = portable();
    let (values, weights) = (gpu.guarded(&[0f32; 4]), gpu.guarded(&[1f32, 2.0, 4.0, 8.0]));
    let (sums, binner) = (gpu.guarded(&[9f32; 4]), Binner::<f32>::new(&gpu.context).unwrap());
    let histogram = binner.histogram(values.slice(), Bins::FromData(2), sums.slice());
    let plan = histogram.rows(2).weights::<f32>(weights.slice()).plan().unwrap();
    for (now, expected) in [
        ([0.0, 1.0, 4.0, 10.0], [3.0, 0.0, 4.0, 8.0]),
        ([3.0, 1.0, 2.0, f32::NAN], [2.0, 1.0, 0.0, 4.0]),
    ] {
        values.write(&now);
        gpu.run(&plan);
        assert_eq!(sums.read(), expected);
    }
    assert_eq!(
        blocking::histogram_with_edges::<f32>(&[], 2).unwrap(),
        (vec![0, 0], vec![0.0, 0.5, 1.0])
    );
}

#[test]
fn what_does_not_go_together_is_named() {
    let gpu = portable();
    let (values, counts, edges) =
        (gpu.guarded(&[0f32; 4]), gpu.guarded(&[0u32; 2]), gpu.guarded(&[0f64; 2]));
    let binner = Binner::<f32>::new(&gpu.context).unwrap();
    let histogram = |bins| binner.histogram(values.slice(), bins, counts.slice());
    let refused = [
        (histogram(Bins::FromData(0)).plan(), "bins"),
        (histogram(Bins::FromData(2)).accumulate().plan(), "accumulate"),
        (histogram(Bins::ByValue(1)).output_edges(edges.slice()).plan(), "output_edges"),
    ];
    for (result, name) in refused {
        assert!(
            matches!(result, Err(Error::InvalidArgument { argument, .. }) if argument == name),
            "{name}"
        );
    }
    let too_short = histogram(Bins::FromData(2)).output_edges(edges.slice()).plan();
    assert!(matches!(too_short, Err(Error::TooShort { argument: "output_edges", .. })));
}
