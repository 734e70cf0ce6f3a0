//! Top-k, k-th values and quantiles, by every route.

use upsweep_testkit::{
    Gpu, Maybe, Number, Ordered, Rng, assert_same, bits_of, both_paths, live_lines, numbers,
    run_on_garbage,
};
use upsweep_top_k::internal::TopKTuning;
use upsweep_top_k::{Bf16, Count, F16, Key, Ranks, Selection, TopK};

/// The same kernels, with levels and chunks from short lines on.
fn eager(gpu: &Gpu) -> Gpu {
    gpu.with_tuning(|tuning: &mut TopKTuning| {
        (tuning.level_above, tuning.pick_alone_up_to, tuning.pick_wide_from) = (0, 3000, u32::MAX);
    })
}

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

    /// An output with `slots` in each line, in which those that `pick` gives are written.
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

    fn what(&self, wanted: impl std::fmt::Debug) -> String {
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
            .when(order.numeric, Selection::numeric)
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
            self.what((k, is_sorted)),
        );
        let keys: Vec<K> = picked.iter().map(|at| at.map_or(blank, |at| self.keys[at])).collect();
        assert_same(&bits_of(&values.read()), &bits_of(&keys), self.what((k, is_sorted)));
    }

    /// The `k`-th value or, without `k`, quantiles in hundredths.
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
        let ranks = ranks.axis(outer, length, inner).when(order.numeric, Ranks::numeric);
        run_on_garbage!(
            gpu,
            ranks.count(if self.count_on_gpu { count.count() } else { Count::fixed(self.live) })
        )
        .unwrap();

        let expected = self.expected(blank, slots, |mut sorted| {
            if k.is_none() && order.descending {
                sorted.reverse();
            }
            let quantiles =
                percents.iter().map(|percent| percent * sorted.len().saturating_sub(1) / 100);
            let ranks = k.map_or(quantiles.collect(), |k| vec![k - 1]);
            ranks.into_iter().filter_map(|rank| Some(self.keys[*sorted.get(rank)?])).collect()
        });
        let are_equal: Vec<bool> = values
            .read()
            .into_iter()
            .zip(expected)
            .map(|(a, b)| order.compare(a, b).is_eq())
            .collect();
        assert_same(&are_equal, &vec![true; are_equal.len()], self.what((k, percents)));
    }
}

/// Shapes and their `k`: in a tile, in one workgroup, in chunks, and with one level or several.
const SHAPES: [([usize; 3], usize); 14] = [
    ([1, 1, 1], 1),
    ([700, 3, 1], 2),
    ([3, 9, 5], 0),
    ([2, 11, 70], 11),
    ([37, 256, 1], 8),
    ([2, 1024, 1], 1000),
    ([3, 1025, 1], 100),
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
                &[30, 0, 100, 50][..rng.usize(..=4)],
            );
        }
    }
}

#[test]
fn integers_of_one_word() {
    check_type::<u32>(&eager(both_paths()[0]), false, 4);
    check_type::<i32>(&eager(both_paths()[0]), true, 2);
}

#[test]
fn floats_of_one_word() {
    check_type::<f32>(&eager(both_paths()[1]), true, 3);
    check_type::<f32>(both_paths()[1], true, 2);
}

#[test]
fn packed_keys() {
    check_type::<u16>(&eager(both_paths()[0]), false, 2);
    check_type::<i16>(both_paths()[0], false, 1);
    check_type::<F16>(&eager(both_paths()[1]), true, 2);
    check_type::<Bf16>(&eager(both_paths()[1]), true, 1);
}

#[test]
fn keys_of_two_words() {
    check_type::<u64>(&eager(both_paths()[1]), false, 1);
    check_type::<i64>(&eager(both_paths()[1]), false, 2);
    check_type::<f64>(&eager(both_paths()[0]), false, 2);
}

/// The best keys lie together, or one in each group, or after many that tie with the last pick.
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
