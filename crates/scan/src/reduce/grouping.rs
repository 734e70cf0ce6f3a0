//! The options that cut a reduction's input into lines, and the choice of the job that reduces such lines.

use upsweep_kernels::internal::{
    Axis, Counted, OutputCount, Planner, ProducedCount, SegmentSlices,
};
use upsweep_kernels::{Count, Error, Slice};

use super::lines::LinesJob;
use super::result::{Indexing, LineResult, LineResults, RunResults, UniqueKeys};
use super::segments::SegmentsJob;
use crate::engine::axes::Axes;
use crate::engine::items::{Item, Items};
use crate::engine::job::{ScanJob, Tile};
use crate::engine::layout::Layout;
use crate::engine::load::KeySlice;

/// How the caller has cut the input into lines. With none of the options, the whole input is one line.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grouping<'a> {
    pub(crate) axis: Option<Axis>,
    pub(crate) segments: Option<SegmentSlices<'a>>,
    /// The arguments of `by_key`: the keys, the output for each run's key, and the output for the number of runs.
    pub(crate) keys: Option<(KeySlice<'a>, Slice<'a>, Option<Slice<'a>>)>,
    /// Whether the number of runs is clamped to the outputs' length.
    pub(crate) clamped: bool,
}

/// The output of a reduction, before it is checked.
pub(crate) struct Results<'a> {
    /// The name of the argument, for errors.
    pub(crate) name: &'static str,
    pub(crate) slice: Slice<'a>,
    pub(crate) layout: Layout,
    pub(crate) kind: LineResult,
}

impl Results<'_> {
    /// Checks an output of one result for each of `lines` lines.
    fn checked(&self, planner: &mut Planner<'_>, lines: u64) -> Result<LineResults, Error> {
        let range = planner.output(self.name, self.slice, self.layout.size(), lines)?;
        Ok(LineResults { output: self.layout.at(range), kind: self.kind })
    }

    /// Checks an output of a single result of whole words. Like a total, it may lie right beside other operands.
    fn single(&self, planner: &mut Planner<'_>) -> Result<LineResults, Error> {
        let range = planner.result(self.name, Some(self.slice), self.layout.size(), 1)?;
        Ok(LineResults { output: self.layout.at(range), kind: self.kind })
    }
}

impl Grouping<'_> {
    /// Whether none of the options is set.
    pub(crate) fn is_whole(&self) -> bool {
        self.axis.is_none() && self.segments.is_none() && self.keys.is_none() && !self.clamped
    }

    /// Checks the builder's option `count` for `input` and any keys.
    pub(crate) fn count(
        &self,
        planner: &mut Planner<'_>,
        count: Option<Count<'_>>,
        inputs: &[Slice<'_>],
    ) -> Result<Counted, Error> {
        let keys = self.keys.as_ref().map(|it| it.0.slice());
        planner.count_along(self.axis, count, "input", &[inputs, keys.as_slice()].concat())
    }

    /// Checks the options' operands, and lays out the reduction of each line of `job`. `len` is the length of the
    /// input's slice, whatever the count is.
    pub(crate) fn lay_out(
        &self,
        planner: &mut Planner<'_>,
        job: ScanJob<'_>,
        len: u64,
        results: Results<'_>,
    ) -> Result<(), Error> {
        let Self { axis, segments, keys, clamped } = self;
        if *clamped && keys.is_none() {
            let reason = "only `by_key` writes a number of runs to clamp: leave it out".into();
            return Err(Error::InvalidArgument { argument: "clamped", reason });
        }
        let live = u64::from(job.count.limit);
        if let Some(marks) = segments {
            let bounds = planner.bounds(*marks)?;
            let store = results.checked(planner, bounds.segments.into())?;
            return planner
                .run(SegmentsJob { job: ScanJob { store: Some(&store), ..job }, bounds });
        }
        if let Some((keys, unique, runs)) = keys {
            let keys = keys.checked(planner, live)?;
            let capacity = live.min(results.slice.len()).min(unique.len());
            let unique = planner.output("unique", *unique, 4 * u64::from(keys.words), capacity)?;
            let unique = UniqueKeys { unique, capacity: capacity as u32 };
            let store = RunResults(results.checked(planner, capacity)?, unique);
            let Counted { word: total, limit: total_limit } =
                planner.produced_count(ProducedCount {
                    target: ("runs", *runs),
                    outputs: &[store.0.output.range, unique.unique],
                    capacity: capacity as u32,
                    most: job.count.limit,
                    is_clamped: *clamped,
                })?;
            let items = Items { kind: Item::Keyed, ..job.items.clone() };
            let job = ScanJob { flags: &keys, tile: Tile::Runs, items, total, total_limit, ..job };
            return planner.run(ScanJob { store: Some(&store), ..job });
        }
        // Without an axis, the whole input is the one line of a `[1, live, 1]` tensor.
        let (shape, len) = match axis {
            Some(axis) => (axis.shape(len)?, len),
            None => ([1, live, 1], live),
        };
        let axes = Axes::checked(shape, len)?;
        let mut store = match axis {
            Some(_) => results.checked(planner, shape[0].saturating_mul(shape[2]))?,
            None => results.single(planner)?,
        };
        if let Some(axis) = axis {
            let live = OutputCount::by_rows(job.count, axis.row_length(), shape[2]);
            planner.set_count(&[store.output.range], live.written_whole());
        }
        let Some(axes) = axes else { return Ok(()) };
        if let LineResult::Index(indexing) = &mut store.kind {
            *indexing = Indexing {
                index_stride: axes.inner,
                index_period: axes.length.max(1),
                ..*indexing
            };
        }
        planner.run(LinesJob { job: ScanJob { store: Some(&store), ..job }, axes })
    }
}

/// Defines the options that cut the input into lines, for a builder with the fields `common` and `grouping`.
macro_rules! grouping_methods {
    ($lifetime:lifetime) => {
        /// Sets all the options at once, for the functions on host slices.
        pub(crate) fn grouped(self, grouping: Grouping<$lifetime>) -> Self {
            Self { grouping, ..self }
        }

        upsweep_kernels::axis_methods! {
            grouping.axis,
            /// Reduces each row of `length` elements. This is the [`axis`](Self::axis) that is a matrix's last.
            rows,
            /// Takes the input as a row-major `[outer, length, inner]` tensor and reduces its middle axis, which gives
            /// `outer * inner` results. Two rows of `inner` elements must fit a binding. So must two rows of partial
            /// results, each of which is a number and its position for an argmin or an argmax.
            axis
        }

        upsweep_kernels::segment_methods! {
            $lifetime,
            grouping.segments,
            /// Each segment gets one result, and a segment that ends before it starts is empty. Each array must fit
            /// one binding.
            segments,
            /// The segments of a reduction may also overlap.
            ranges,
            starts_and_ends
        }

        /// Reduces each run of elements whose `keys` are equal. `K` is a whole number of words, up to 16 KiB.
        /// For `f32` and `f64`, -0 equals +0 and every NaN equals every other. Other types compare by their bits.
        ///
        /// The last key of each run goes to `unique`, and the number of runs to the counts of the output arrays and to
        /// `runs`, which may be `None`. If an output is
        /// too short, the first runs fill it and the number tells how far to grow it. Each array must fit one binding.
        pub fn by_key<K: bytemuck::Pod>(
            self,
            keys: impl upsweep_kernels::Operand<$lifetime, K>,
            unique: impl upsweep_kernels::Operand<$lifetime, K>,
            runs: impl upsweep_kernels::CountOutput<$lifetime>,
        ) -> Self {
            let ty = upsweep_kernels::internal::ElementType::of::<K>();
            self.internal_by_key(
                ty,
                (keys.into_slice(), unique.into_slice(), runs.into_count_output()),
            )
        }

        #[doc(hidden)]
        pub fn internal_by_key(
            mut self,
            ty: upsweep_kernels::internal::ElementType,
            (keys, unique, runs): (
                upsweep_kernels::Slice<$lifetime>,
                upsweep_kernels::Slice<$lifetime>,
                Option<upsweep_kernels::Slice<$lifetime>>,
            ),
        ) -> Self {
            self.common.one_of.note("by_key");
            self.grouping.keys = Some(($crate::engine::load::KeySlice::of(keys, ty), unique, runs));
            self
        }

        /// With [`by_key`](Self::by_key), clamps the number of runs that is reported to the length of the outputs.
        pub fn clamped(mut self) -> Self {
            self.grouping.clamped = true;
            self
        }
    };
}
pub(crate) use grouping_methods;
