//! A test case that describes a histogram as data, runs it on the GPU, and computes the expected counts on the CPU.

use std::cmp::Ordering;

use upsweep_histogram::{Binner, Bins, Count, Histogram, Value, Weight};
use upsweep_testkit::{Gpu, Maybe, Number, assert_same, bits_of, run_on_garbage};

pub(crate) struct Case<'a, T> {
    pub(crate) input: &'a [T],
    pub(crate) bins: Bins<'a>,
    /// The edges that `bins` stands for.
    pub(crate) edges: Vec<f64>,
    pub(crate) rows: usize,
    pub(crate) channels: usize,
    /// The number of elements within the count.
    pub(crate) live: usize,
    pub(crate) count_on_gpu: bool,
    pub(crate) accumulates: bool,
    pub(crate) is_closed: bool,
}

/// Returns the exact value of an integer.
pub(crate) fn integer<T: Number>(value: T) -> i128 {
    let wrap = if value.to_f64() < 0.0 { 1 << (8 * size_of::<T>()) } else { 0 };
    i128::from(bits_of(&[value])[0]) - wrap
}

/// Compares a value with an edge exactly, even if an `f64` cannot hold the value.
fn compare<T: Number>(value: T, edge: f64) -> Option<Ordering> {
    match value.to_f64().partial_cmp(&edge)? {
        Ordering::Equal if !T::IS_FLOAT => Some(integer(value).cmp(&(edge as i128))),
        ordering => Some(ordering),
    }
}

/// The number that every element of `counts` holds before a run.
const BEFORE: f64 = 3.0;

impl<'a, T: Value + Number> Case<'a, T> {
    pub(crate) fn new(input: &'a [T], bins: Bins<'a>) -> Self {
        let edges = match &bins {
            Bins::ByValue(bins) => (0..=*bins).map(f64::from).collect(),
            Bins::Even(bins, range) => {
                let offset = |edge| (range.end - range.start) * f64::from(edge) / f64::from(*bins);
                (0..=*bins).map(|edge| range.start + offset(edge)).collect()
            }
            Bins::Edges(edges) => edges.to_vec(),
            _ => Vec::new(),
        };
        Self {
            input,
            bins,
            edges,
            rows: 1,
            channels: 1,
            live: input.len(),
            count_on_gpu: false,
            accumulates: false,
            is_closed: false,
        }
    }

    fn cells(&self) -> usize {
        self.rows * self.channels * (self.edges.len() - 1)
    }

    pub(crate) fn run<W: Weight + Number>(&self, gpu: &Gpu, weights: Option<&[W]>) -> Vec<W> {
        let (input, counts) =
            (gpu.guarded(self.input), gpu.guarded(&vec![W::from_f64(BEFORE); self.cells()]));
        let (weights, count) =
            (weights.map(|it| gpu.guarded(it)), gpu.guarded(&[self.live as u32]));
        let binner = Binner::<T>::new(&gpu.context).unwrap();
        let histogram = binner
            .histogram(input.slice(), self.bins.clone(), counts.slice())
            .when(self.rows > 1, |it| it.rows(self.input.len() / self.rows))
            .channels(self.channels)
            .maybe(weights.as_ref(), |it, weights| it.weights::<W>(weights.slice()))
            .when(self.accumulates, Histogram::accumulate)
            .when(self.is_closed, Histogram::closed)
            .count(if self.count_on_gpu { count.count() } else { Count::fixed(self.live) });
        run_on_garbage!(gpu, histogram).unwrap();
        counts.read()
    }

    pub(crate) fn expected(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let rounded = |&edge: &f64| {
            if T::IS_FLOAT && size_of::<T>() < 8 { f64::from(edge as f32) } else { edge }
        };
        let edges: Vec<f64> = self.edges.iter().map(rounded).collect();
        let mut counts = vec![if self.accumulates { BEFORE } else { 0.0 }; self.cells()];
        for (index, value) in self.input[..self.live].iter().enumerate() {
            let is_on_top =
                self.is_closed && compare(*value, edges[edges.len() - 1]) == Some(Ordering::Equal);
            let is_reached = |&edge: &f64| compare(*value, edge).is_some_and(Ordering::is_ge);
            let reached = edges.partition_point(is_reached) - usize::from(is_on_top);
            if (1..edges.len()).contains(&reached) {
                let line =
                    index / (self.input.len() / self.rows) * self.channels + index % self.channels;
                counts[line * (edges.len() - 1) + reached - 1] += weight(index);
            }
        }
        counts
    }

    #[track_caller]
    pub(crate) fn check(&self, gpu: &Gpu) {
        let counts: Vec<f64> = self.run::<u32>(gpu, None).into_iter().map(f64::from).collect();
        let Self { rows, channels, live, .. } = self;
        let what = format!(
            "{gpu}, {live} {} in {} bins, {rows} x {channels}",
            std::any::type_name::<T>(),
            self.edges.len() - 1
        );
        assert_same(&counts, &self.expected(|_| 1.0), what);
    }
}
