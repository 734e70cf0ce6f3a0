//! Tests top-k, k-th values and quantiles, with shapes that reach every pick kernel, with and without levels.

use upsweep_testkit::{
    Gpu, Maybe, Number, Ordered, Rng, assert_same, bits_of, both_paths, live_lines, numbers,
    run_on_garbage,
};
use upsweep_top_k::internal::TopKTuning;
use upsweep_top_k::{Bf16, Count, F16, Key, QuantileMethod, Ranks, Selection, TopK, blocking};

/// Returns the device with a tuning under which even small inputs reach levels, teams and chunks.
fn with_low_thresholds(gpu: &Gpu) -> Gpu {
    gpu.with_tuning(|tuning: &mut TopKTuning| {
        (tuning.level_above, tuning.pick_alone_up_to, tuning.pick_wide_from) = (0, 3000, u32::MAX);
        tuning.selected_quantiles = 1;
    })
}

/// An input of `[outer, length, inner]` keys, of which the first `live` are within the count.
struct Case<'a, K> {
    gpu: &'a Gpu,
    keys: Vec<K>,
    shape: [usize; 3],
    order: Ordered,
    live: usize,
    count_on_gpu: bool,
}

impl<'a, K: Key + Number> Case<'a, K> {
    fn any(gpu: &'a Gpu, rng: &mut Rng, shape: [usize; 3], numeric: bool) -> Self {
        let len = shape.iter().product();
        let distinct = [1, 5, 300, len, len][rng.usize(..5)];
        let live = [len, len, rng.usize(..=len), rng.usize(..=len.min(40))][rng.usize(..4)];
        let order = Ordered { descending: rng.bool(), numeric };
        Self {
            gpu,
            keys: numbers(rng, len, distinct),
            shape,
            order,
            live,
            count_on_gpu: rng.u8(..3) > 0,
        }
    }

    /// Returns the expected output, with `slots` elements in each line. `pick` gets the indices of a line's live
    /// keys in sorted order, and returns the line's results. The other slots stay `blank`.
    fn expected<T: Copy>(
        &self,
        blank: T,
        slots: usize,
        pick: impl Fn(Vec<usize>) -> Vec<T>,
    ) -> Vec<T> {
        let [outer, _, inner] = self.shape;
        let mut output = vec![blank; outer * slots * inner];
        for (line, places) in live_lines(self.shape, self.live)
            .iter()
            .zip(live_lines([outer, slots, inner], usize::MAX))
        {
            places
                .into_iter()
                .zip(pick(self.order.argsort(&self.keys, line)))
                .for_each(|(at, it)| output[at] = it);
        }
        output
    }

    fn description(&self, wanted: impl std::fmt::Debug) -> String {
        let Self { gpu, shape, order, live, count_on_gpu, .. } = self;
        format!(
            "{gpu}, {wanted:?} of {} {shape:?}, {live} live ({count_on_gpu}), {order:?}",
            std::any::type_name::<K>()
        )
    }

    fn check_top(&self, k: usize, is_sorted: bool, index_words: usize) {
        let (Self { gpu, order, .. }, [outer, length, inner]) = (self, self.shape);
        let (blank, results) = (K::from_f64(77.0), outer * k * inner);
        let (input, values) = (gpu.guarded(&self.keys), gpu.guarded(&vec![blank; results]));
        let (indices, count) =
            (gpu.guarded(&vec![7u32; results * index_words]), gpu.guarded(&[self.live as u32]));
        let top_k = TopK::<K>::new(&gpu.context).unwrap();
        let start = if order.descending { TopK::largest } else { TopK::smallest };
        let selection = start(&top_k, input.slice(), k, values.slice(), indices.slice_of(results))
            .axis(outer, length, inner)
            .when(!order.numeric, Selection::total_order)
            .when(!is_sorted, Selection::unsorted)
            .when(index_words == 2, Selection::i64_indices)
            .count(if self.count_on_gpu { count.count() } else { Count::fixed(self.live) });
        run_on_garbage!(gpu, selection).unwrap();

        let picked = self.expected(None, k, |mut sorted| {
            sorted.truncate(k);
            if !is_sorted {
                sorted.sort_unstable();
            }
            sorted.into_iter().map(Some).collect()
        });
        let index = |at: &Option<usize>| {
            at.map_or([7; 2], |at| [(at / inner % length) as u32, 0]).into_iter().take(index_words)
        };
        assert_same(
            &indices.read(),
            &Vec::from_iter(picked.iter().flat_map(index)),
            self.description((k, is_sorted)),
        );
        let keys: Vec<K> = picked.iter().map(|at| at.map_or(blank, |at| self.keys[at])).collect();
        assert_same(&bits_of(&values.read()), &bits_of(&keys), self.description((k, is_sorted)));
    }

    /// Checks the `k`-th value or, without `k`, the quantiles at `percents`.
    fn check_ranks(&self, k: Option<usize>, percents: &[usize]) {
        let (Self { gpu, order, .. }, [outer, length, inner]) = (self, self.shape);
        let (blank, slots) = (K::from_f64(77.0), k.map_or(percents.len(), |_| 1));
        let (input, values) =
            (gpu.guarded(&self.keys), gpu.guarded(&vec![blank; outer * slots * inner]));
        let (top_k, count) =
            (TopK::<K>::new(&gpu.context).unwrap(), gpu.guarded(&[self.live as u32]));
        let fractions: Vec<f64> = percents.iter().map(|&it| it as f64 / 100.0).collect();
        let ranks = match k {
            Some(k) if order.descending => top_k.kth_largest(input.slice(), k, values.slice()),
            Some(k) => top_k.kth_smallest(input.slice(), k, values.slice()),
            None => top_k.quantiles(input.slice(), &fractions, values.slice()),
        };
        let ranks = ranks.axis(outer, length, inner).when(!order.numeric, Ranks::total_order);
        run_on_garbage!(
            gpu,
            ranks.count(if self.count_on_gpu { count.count() } else { Count::fixed(self.live) })
        )
        .unwrap();

        let expected = self.expected(blank, slots, |mut sorted| {
            let mut ranks = Vec::from_iter(k.map(|k| k - 1));
            if k.is_none() {
                sorted.sort_unstable();
                sorted = Ordered { descending: false, ..*order }.argsort(&self.keys, &sorted);
                let is_nan = |&at: &usize| order.numeric && self.keys[at].to_f64().is_nan();
                let (first_nan, last) = (sorted.iter().position(is_nan), sorted.len() as f64 - 1.0);
                ranks.extend(fractions.iter().map(|it| first_nan.unwrap_or((it * last) as usize)));
            }
            ranks.into_iter().filter_map(|rank| Some(self.keys[*sorted.get(rank)?])).collect()
        });
        assert_same(&bits_of(&values.read()), &bits_of(&expected), self.description((k, percents)));
    }
}

/// Returns `numpy.quantile` of `sorted` keys, or `numpy.median` without a `fraction`, if `method` interpolates.
fn interpolated<K: Number>(sorted: &[K], fraction: Option<f64>, method: QuantileMethod) -> f64 {
    let last = sorted.len() - 1;
    let place = fraction.unwrap_or(0.5) * last as f64;
    let keys = [place as usize, last.min(place as usize + 1)].map(|rank| sorted[rank]);
    let [a, b] = keys.map(K::to_f64);
    let t =
        if method == QuantileMethod::Midpoint { place.fract().ceil() / 2.0 } else { place.fract() };
    let [low, high] = keys.map(|it| bits_of(&[it])[0]);
    let exact = high.wrapping_sub(low) & (u64::MAX >> (64 - 8 * size_of::<K>()));
    let difference = if K::IS_FLOAT { b - a } else { exact as f64 };
    match fraction {
        _ if sorted[last].to_f64().is_nan() => f64::NAN,
        None if t == 0.0 => a,
        None => (a + b) / 2.0,
        _ if t < 0.5 => a + difference * t,
        _ => b - difference * (1.0 - t),
    }
}

impl<K: Key + Number> Case<'_, K> {
    /// Checks quantiles by `method` or, without `fractions`, the median. Their type is `R`, and `reference` gets a
    /// line's sorted keys and a fraction.
    fn check_method<R: Number>(
        &self,
        fractions: Option<&[f64]>,
        method: QuantileMethod,
        reference: impl Fn(&[K], Option<f64>) -> R,
    ) {
        let (gpu, [outer, length, inner]) = (self.gpu, self.shape);
        let wanted = fractions.map_or(vec![None], |all| all.iter().copied().map(Some).collect());
        let (blank, count) = (R::from_f64(77.0), gpu.guarded(&[self.live as u32]));
        let (input, values) =
            (gpu.guarded(&self.keys), gpu.guarded(&vec![blank; outer * wanted.len() * inner]));
        let top_k = TopK::<K>::new(&gpu.context).unwrap();
        let ranks = match fractions {
            Some(fractions) => top_k.quantiles(input.slice(), fractions, values.slice()),
            None => top_k.median(input.slice(), values.slice()),
        };
        let count = if self.count_on_gpu { count.count() } else { Count::fixed(self.live) };
        run_on_garbage!(gpu, ranks.method(method).axis(outer, length, inner).count(count)).unwrap();

        let expected = self.expected(blank, wanted.len(), |sorted| {
            let sorted = Vec::from_iter(sorted.into_iter().map(|at| self.keys[at]));
            wanted.iter().filter(|_| !sorted.is_empty()).map(|&it| reference(&sorted, it)).collect()
        });
        let spelled =
            |all: &[R]| Vec::from_iter(all.iter().map(|it| format!("{:?}", it.to_f64() + 0.0)));
        assert_same(
            &spelled(&values.read()),
            &spelled(&expected),
            self.description((method, fractions)),
        );
    }
}

/// Rounds `exact` to `R` once. The crate `half` rounds to an `f32` first, which can end one step too far.
fn nearest<R: Number>(exact: f64) -> R {
    let bits = bits_of(&[R::from_f64(exact)])[0];
    let step = |by| {
        bytemuck::pod_read_unaligned(&bits.wrapping_add_signed(by).to_le_bytes()[..size_of::<R>()])
    };
    let error = |it: R| (it.to_f64() - exact).abs();
    [step(-1), step(1)]
        .into_iter()
        .fold(step(0), |best, it| if error(it) < error(best) { it } else { best })
}

/// Checks every method on keys of type `K`, between which results have the type `R`.
fn check_methods<K: Key + Number, R: Number>(gpu: &Gpu, shapes: &[[usize; 3]]) {
    let rng = &mut Rng::with_seed(11);
    for (round, &shape) in shapes.iter().cycle().take(6 * shapes.len()).enumerate() {
        let mut case = Case::<K>::any(gpu, rng, shape, true);
        case.order.descending = false;
        if round % 3 > 0 {
            // A long line would otherwise nearly always have a NaN.
            case.keys.iter_mut().filter(|it| it.to_f64().is_nan()).for_each(|it| *it = K::zeroed());
        }
        let all = [rng.f64(), 0.5, 1.0, -0.0, 0.25, 0.29, 1e-310, 0.999];
        for fractions in [None, Some(&all[..rng.usize(1..=all.len())])] {
            for method in [QuantileMethod::Linear, QuantileMethod::Midpoint] {
                case.check_method(fractions, method, |keys, it| {
                    nearest::<R>(interpolated(keys, it, method))
                });
            }
            let picks = [
                (QuantileMethod::Higher, f64::ceil as fn(_) -> _),
                (QuantileMethod::Nearest, f64::round_ties_even),
            ];
            for (method, round) in picks {
                case.check_method(fractions, method, |keys, fraction| {
                    let last = keys.len() - 1;
                    let rank = round(fraction.unwrap_or(0.5) * last as f64) as usize;
                    keys[if keys[last].to_f64().is_nan() { last } else { rank }]
                });
            }
        }
    }
}

#[test]
fn every_quantile_method_follows_numpys_formula() {
    let [portable, tuned] = both_paths().map(with_low_thresholds);
    let short = [[1, 1, 1], [300, 2, 1], [50, 7, 1], [2, 256, 1]];
    check_methods::<f32, f32>(
        &tuned,
        &[&short[..], &[[3, 9, 5], [2, 9001, 1], [2, 9001, 2]]].concat(),
    );
    check_methods::<f64, f64>(&portable, &short[..2]);
    check_methods::<F16, F16>(&tuned, &[[300, 2, 1], [3, 9, 5], [1, 9001, 1]]);
    check_methods::<Bf16, Bf16>(&tuned, &short[..2]);
    check_methods::<u32, f64>(&portable, &short);
    check_methods::<i32, f64>(&portable, &short);
    check_methods::<i8, f64>(&portable, &short[..3]);
    check_methods::<i16, f64>(&portable, &short[..2]);
    check_methods::<u64, f64>(&tuned, &short[..2]);
    check_methods::<i64, f64>(&tuned, &short[..2]);
}

/// The expected values are those that NumPy 2.4 prints.
#[test]
fn interpolation_next_to_infinities_gives_what_numpy_does() {
    let (inf, nan) = (f32::INFINITY, f32::NAN);
    let cases: [(&[f32], _, _); 5] = [
        (&[1.0, 2.0, inf], 2.0, [1.0, 1.5, nan, nan]),
        (&[1.0, inf], inf, [nan, inf, nan, nan]),
        (&[-inf, 1.0], -inf, [nan, nan, -inf, 1.0]),
        (&[inf, inf], inf, [nan; 4]),
        (&[-inf, 1.0, 2.0], 1.0, [nan, -inf, 1.0, 2.0]),
    ];
    for (keys, median, quantiles) in cases {
        let (gpu, shape, order) =
            (both_paths()[1], [1, keys.len(), 1], Ordered { descending: false, numeric: true });
        let case =
            Case { gpu, keys: keys.to_vec(), shape, order, live: keys.len(), count_on_gpu: false };
        case.check_method(None, QuantileMethod::Linear, |_, _| median);
        for (fraction, quantile) in [0.0, 0.25, 0.5, 1.0].into_iter().zip(quantiles) {
            case.check_method(Some(&[fraction]), QuantileMethod::Linear, |_, _| quantile);
        }
    }
}

/// Shapes, each with its `k`. They cover lines for teams of one thread and more, lines for one workgroup, lines in
/// chunks, and one level or several.
const SHAPES: [([usize; 3], usize); 17] = [
    ([1, 1, 1], 1),
    ([700, 3, 1], 2),
    ([3, 9, 5], 0),
    ([2, 11, 70], 11),
    ([37, 256, 1], 8),
    ([2, 1024, 1], 1000),
    ([7, 1025, 1], 100),
    ([90, 17, 1], 5),
    ([2, 2048, 1], 600),
    ([2, 4097, 1], 40),
    ([1, 2500, 3], 2500),
    ([2, 9001, 1], 1),
    ([2, 9001, 2], 5000),
    ([1, 20_001, 3], 50),
    ([1, 70_001, 1], 3),
    ([2, 30_001, 1], 200),
    ([1, 60_001, 1], 600),
];

fn check_type<K: Key + Number>(gpu: &Gpu, numeric: bool, rounds: u64) {
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed + size_of::<K>() as u64 * 100);
        for (shape, k) in SHAPES {
            let case = Case::<K>::any(gpu, rng, shape, numeric);
            case.check_top(k, rng.u8(..3) > 0, rng.usize(1..=2));
            case.check_ranks(
                (k > 0 && rng.bool()).then_some(k),
                &[30, 0, 100, 50, 99, 30, 7][..rng.usize(..=7)],
            );
        }
    }
}

#[test]
fn integers_of_one_word() {
    check_type::<u32>(&with_low_thresholds(both_paths()[0]), false, 4);
    check_type::<i32>(&with_low_thresholds(both_paths()[0]), true, 2);
}

#[test]
fn floats_of_one_word() {
    check_type::<f32>(&with_low_thresholds(both_paths()[1]), true, 3);
    check_type::<f32>(both_paths()[1], true, 2);
    check_type::<f32>(&with_low_thresholds(both_paths()[0]), false, 1);
}

#[test]
fn packed_keys() {
    check_type::<u16>(&with_low_thresholds(both_paths()[0]), false, 2);
    check_type::<i16>(both_paths()[0], false, 1);
    check_type::<F16>(&with_low_thresholds(both_paths()[1]), true, 2);
    check_type::<Bf16>(&with_low_thresholds(both_paths()[1]), true, 1);
}

#[test]
fn bytes() {
    check_type::<u8>(&with_low_thresholds(both_paths()[0]), false, 2);
    check_type::<i8>(both_paths()[0], false, 1);
}

#[test]
fn keys_of_two_words() {
    check_type::<u64>(&with_low_thresholds(both_paths()[1]), false, 1);
    check_type::<i64>(&with_low_thresholds(both_paths()[1]), false, 2);
    check_type::<f64>(&with_low_thresholds(both_paths()[0]), false, 2);
}

/// The filter must be right whether the best keys lie together, lie one in each group, or come after many keys that
/// tie with the last pick.
#[test]
fn keys_that_are_laid_out_against_the_groups() {
    let layouts: [fn(u32) -> u32; 4] =
        [|at| at, |at| !at, |at| at % 64, |at| u32::from(at > 50_000 && at % 701 == 0)];
    for (gpu, layout) in both_paths().into_iter().cycle().zip(layouts) {
        let (keys, order) =
            ((0..65_537).map(layout).collect(), Ordered { descending: true, numeric: false });
        let case =
            Case { gpu, keys, shape: [1, 65_537, 1], order, live: 65_537, count_on_gpu: false };
        case.check_top(50, true, 1);
    }
}

/// Most keys are zeros of both signs, and some lines have NaNs that all differ, so the wanted rank lies among
/// ties that only their bits tell apart.
fn check_ties<K: Key + Number>(gpu: &Gpu) {
    let rng = &mut Rng::with_seed(7);
    for shape in [[40, 9, 1], [2, 700, 2], [3, 2500, 1], [2, 20_001, 1], [1, 20_001, 2]] {
        for nans_in_1000 in [0, 1, 300] {
            let mut any = |_| match rng.u32(..1000) {
                draw if draw < nans_in_1000 => {
                    let mut nan = K::from_f64(f64::NAN.copysign(rng.f64() - 0.5));
                    bytemuck::bytes_of_mut(&mut nan)[0] |= rng.u8(..64);
                    nan
                }
                0..900 => K::from_f64(0f64.copysign(rng.f64() - 0.5)),
                _ => K::from_f64(rng.f64() - 0.1),
            };
            let keys = Vec::from_iter((0..shape.iter().product::<usize>()).map(&mut any));
            let order = Ordered { descending: rng.bool(), numeric: true };
            let live = keys.len() - rng.usize(..shape[1] / 2);
            let case = Case { gpu, keys, shape, order, live, count_on_gpu: true };
            case.check_ranks(None, &[50, 0]);
            case.check_ranks(None, &[50, 0, 20, 75, 100]);
            for k in [shape[1] / 70 + 1, shape[1] / 2, shape[1] * 9 / 10] {
                case.check_ranks(Some(k), &[]);
            }
        }
    }
}

#[test]
fn ranks_among_zeros_and_nans_keep_their_own_bits() {
    check_ties::<f32>(&with_low_thresholds(both_paths()[1]));
    check_ties::<F16>(&with_low_thresholds(both_paths()[0]));
    check_ties::<f64>(&with_low_thresholds(both_paths()[0]));
}

#[test]
fn every_nan_is_the_largest_and_zeros_tie() {
    for nan in [f32::NAN, -f32::NAN] {
        let (values, indices) = blocking::largest(&[5.0, f32::INFINITY, nan, 2.0], 1, 4).unwrap();
        assert_eq!((bits_of(&values), indices), (bits_of(&[nan]), vec![2]));
    }
    let (values, indices) = blocking::largest(&[-3f32, -0.0, 0.0, -1.0], 1, 4).unwrap();
    assert_eq!((bits_of(&values), indices), (bits_of(&[-0f32]), vec![1]));
}

#[test]
fn a_nan_makes_every_quantile_nan_but_not_the_kth_key() {
    for nan in [f32::NAN, -f32::NAN] {
        let keys = [4.0, nan, 1.0, 9.0, 6.0];
        assert_eq!(bits_of(&blocking::median(&keys, 5).unwrap()), bits_of(&[nan]));
        let quantiles = blocking::quantiles(&keys, &[0.0, 0.25, 1.0], 5).unwrap();
        assert_eq!(bits_of(&quantiles), bits_of(&[nan; 3]));
        assert_eq!(blocking::kth_smallest(&keys, 3, 5).unwrap(), [6.0]);
    }
}

/// NumPy's `lower` is `floor((n - 1) * fraction)` in `f64`, which is delicate next to a whole number.
#[test]
fn quantiles_round_as_numpy_does() {
    assert_eq!(blocking::quantiles(&Vec::from_iter(0..=100), &[0.29], 101).unwrap(), [28]);
    for last in [1u32, 3, 10, 100, 1000, 49_999] {
        let ranks = (0..=last.min(30)).chain([last / 2, last - 1, last]);
        let near = |it: f64| [it.next_down().max(0.0), it, it.next_up().min(1.0)];
        let fractions = Vec::from_iter(ranks.flat_map(|it| near(f64::from(it) / f64::from(last))));
        let expected = Vec::from_iter(fractions.iter().map(|it| (it * f64::from(last)) as u32));
        let keys = Vec::from_iter(0..=last);
        assert_eq!(blocking::quantiles(&keys, &fractions, keys.len()).unwrap(), expected);
    }
}
