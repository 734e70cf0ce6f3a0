//! [`Case`], which describes one scatter, runs it and compares it with the CPU reference. The operands lie between
//! guard bytes, and the scratch starts as garbage.

use upsweep_scatter_nd::{Count, IndexType, Reduction, Scatter, Scatterer, Status, Tensor};
use upsweep_testkit::{Gpu, Guarded, Maybe, Rng, assert_same, both_paths, run_on_garbage};

use crate::reference::{self, Number};

pub(crate) const REDUCTIONS: [Reduction; 6] = {
    use Reduction::*;
    [None, Add, Mul, Min, Max, Mean]
};

/// Returns the values as integers, so that they can be compared exactly.
pub(crate) fn bits<T: Number>(values: &[T]) -> Vec<u64> {
    values.iter().map(|value| value.bits()).collect()
}

/// Returns valid tuples for axes of the sizes `bounds`. About half of the indices are negative.
pub(crate) fn random_tuples(rng: &mut Rng, tuples: usize, bounds: &[usize]) -> Vec<i64> {
    let bounds = bounds.iter().cycle().take(tuples * bounds.len());
    bounds.map(|&bound| rng.i64(-(bound as i64)..bound as i64)).collect()
}

/// The inputs and the options of one scatter. `shape` is the data's, and `depth` is the length of a tuple.
#[derive(Clone)]
pub(crate) struct Case<T, I = i64> {
    pub(crate) shape: Vec<usize>,
    pub(crate) depth: usize,
    pub(crate) tuples: usize,
    pub(crate) data: Vec<T>,
    pub(crate) indices: Vec<I>,
    pub(crate) updates: Vec<T>,
    pub(crate) options: Options,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub(crate) reduction: Reduction,
    pub(crate) ordered: bool,
    pub(crate) repeatable: bool,
    pub(crate) clamps: bool,
    pub(crate) from_identity: bool,
    /// Whether the scatter has a separate output.
    pub(crate) copies: bool,
    pub(crate) count: Option<u32>,
    pub(crate) count_on_gpu: bool,
}

impl<T: Number> Case<T> {
    pub(crate) fn random(shape: &[usize], depth: usize, tuples: usize) -> Self {
        Self::of_values(shape, depth, tuples, T::any)
    }

    /// Makes a case with random tuples, whose data and updates are drawn from `value`.
    pub(crate) fn of_values(
        shape: &[usize],
        depth: usize,
        tuples: usize,
        mut value: impl FnMut(&mut Rng) -> T,
    ) -> Self {
        let len: usize = shape.iter().product();
        let mut rng = Rng::with_seed((31 * len + tuples) as u64);
        let indices = random_tuples(&mut rng, tuples, &shape[..depth]);
        let mut values = |len| (0..len).map(|_| value(&mut rng)).collect();
        let (data, updates) =
            (values(len), values(tuples * shape[depth..].iter().product::<usize>()));
        let options = Options::default();
        Self { shape: shape.into(), depth, tuples, data, indices, updates, options }
    }

    /// Scatters `updates[i]` to `data[indices[i]]`.
    pub(crate) fn points(data: &[T], indices: &[i64], updates: &[T]) -> Self {
        let (data, indices, updates): (Vec<_>, Vec<_>, _) =
            (data.into(), indices.into(), updates.into());
        let (shape, tuples) = (vec![data.len()], indices.len());
        Self { shape, depth: 1, tuples, data, indices, updates, options: Options::default() }
    }

    /// Sends every tuple to a different row. The size of the first axis must not be a multiple of the prime 7919.
    pub(crate) fn distinct(mut self) -> Self {
        assert!(self.depth == 1 && self.tuples <= self.shape[0]);
        self.indices = (0..self.tuples).map(|i| (i * 7919 % self.shape[0]) as i64).collect();
        self
    }

    pub(crate) fn indexed_by<I>(self, convert: impl Fn(i64) -> I) -> Case<T, I> {
        let Self { shape, depth, tuples, data, indices, updates, options } = self;
        let indices = indices.into_iter().map(convert).collect();
        Case { shape, depth, tuples, data, indices, updates, options }
    }
}

impl<T: Number, I: IndexType> Case<T, I> {
    pub(crate) fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    pub(crate) fn by(self, reduction: Reduction) -> Self {
        self.with(|options| options.reduction = reduction)
    }

    pub(crate) fn ordered(self) -> Self {
        self.with(|options| options.ordered = true)
    }

    pub(crate) fn repeatable(self) -> Self {
        self.with(|options| options.repeatable = true)
    }

    /// Runs the scatter on `gpu`, and returns the resulting tensor and the status.
    #[track_caller]
    pub(crate) fn run(&self, gpu: &Gpu) -> (Vec<T>, Status) {
        let (data, updates) = (gpu.guarded(&self.data), gpu.guarded(&self.updates));
        let indices = gpu.guarded(&self.indices);
        let reversed: Vec<T> = self.data.iter().rev().copied().collect();
        let output = self.options.copies.then(|| gpu.guarded(&reversed));
        let status = gpu.guarded(&[7u32, 7]);
        let count = gpu.guarded(&[self.options.count.unwrap_or(0)]);

        let scatterer = Scatterer::<T>::new(&gpu.context).unwrap();
        let scatter = scatterer.scatter(
            Tensor::new(data.slice(), &self.shape),
            Tensor::<I>::new(indices.slice(), &[self.tuples, self.depth]),
            Tensor::new(updates.slice(), &[&[self.tuples], &self.shape[self.depth..]].concat()),
        );
        let live =
            |live| if self.options.count_on_gpu { count.count() } else { Count::fixed(live) };
        let scatter = scatter
            .reduction(self.options.reduction)
            .status(status.slice())
            .when(self.options.ordered, Scatter::ordered)
            .when(self.options.repeatable, Scatter::repeatable)
            .when(self.options.from_identity, Scatter::from_identity)
            .when(self.options.clamps, Scatter::clamp)
            .maybe(output.as_ref().map(Guarded::slice), Scatter::output)
            .maybe(self.options.count.map(live), Scatter::count);
        run_on_garbage!(gpu, scatter).unwrap();

        if output.is_some() {
            assert_same(&bits(&data.read()), &bits(&self.data), "the input of a copy");
        }
        (output.unwrap_or(data).read(), bytemuck::cast_slice(&status.read())[0])
    }

    /// Returns the result and the status of the CPU reference.
    pub(crate) fn expected(&self) -> (Vec<T>, Status) {
        let indices: Vec<i64> = self.indices.iter().map(|&index| index.into()).collect();
        let tuples = self.tuples.min(self.options.count.unwrap_or(u32::MAX) as usize);
        let (bounds, slice) = self.shape.split_at(self.depth);
        let (rows, status) = reference::rows(&indices, tuples, bounds, self.options.clamps);
        let (width, reduction) = (slice.iter().product(), self.options.reduction);
        (
            reference::scatter(
                &self.data,
                &rows,
                &self.updates,
                width,
                reduction,
                !self.options.from_identity,
            ),
            status,
        )
    }

    #[track_caller]
    pub(crate) fn check_on(&self, gpu: &Gpu) {
        let ((values, status), (expected, expected_status)) = (self.run(gpu), self.expected());
        let Self { shape, depth, tuples, options, .. } = self;
        let element = std::any::type_name::<T>();
        let what = format!("{element} {shape:?}, {tuples} tuples of {depth}, {options:?}, {gpu}");
        assert_same(&bits(&values), &bits(&expected), &what);
        assert_eq!(status, expected_status, "{what}");
    }

    /// Checks the scatter on both paths.
    #[track_caller]
    pub(crate) fn check(&self) {
        both_paths().iter().for_each(|gpu| self.check_on(gpu));
    }
}

/// Draws a small whole number. Sums of such floats are exact in any order.
pub(crate) fn whole(rng: &mut Rng) -> f32 {
    rng.i8(-8..=8).into()
}

/// Draws a finite float from a wide range of magnitudes. Sums of such floats depend on their order.
pub(crate) fn rough(rng: &mut Rng) -> f32 {
    (rng.f32() - 0.5) * 2f32.powi(rng.i32(-12..12))
}
