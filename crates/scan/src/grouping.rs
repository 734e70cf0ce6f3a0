//! The options that cut a reduction's input into lines, each of which gets a result.

use upsweep_kernels::internal::{Axis, Marks, Planner};
use upsweep_kernels::{Error, Slice};

use crate::array::Layout;
use crate::axes::Axes;
use crate::items::{Item, Items};
use crate::kernel::{ScanJob, Tile};
use crate::lines::Lines;
use crate::options::KeySlice;
use crate::outcome::{Indexing, KeyedOutcomes, Outcome, Outcomes, UniqueKeys};
use crate::segments::Segments;

#[derive(Clone, Debug, Default)]
pub(crate) struct Grouping<'a> {
    pub(crate) axis: Option<Axis>,
    pub(crate) segments: Option<Marks<'a>>,
    /// With where the unique ones go, and their number.
    pub(crate) keys: Option<(KeySlice<'a>, Slice<'a>, Slice<'a>)>,
    pub(crate) clamped: bool,
}

/// Where a reduction's results go, and what they are.
pub(crate) struct Results<'a> {
    pub(crate) name: &'static str,
    pub(crate) slice: Slice<'a>,
    pub(crate) layout: Layout,
    pub(crate) outcome: Outcome,
}

impl Results<'_> {
    fn checked(&self, planner: &mut Planner<'_>, lines: u64) -> Result<Outcomes, Error> {
        let range = planner.output(self.name, self.slice, self.layout.size(), lines)?;
        Ok(Outcomes { output: self.layout.at(range), outcome: self.outcome })
    }

    /// One of whole words, which like a total may sit right beside other operands.
    fn single(&self, planner: &mut Planner<'_>) -> Result<Outcomes, Error> {
        let range = planner.result(self.name, Some(self.slice), self.layout.size(), 1)?;
        Ok(Outcomes { output: self.layout.at(range), outcome: self.outcome })
    }
}

impl Grouping<'_> {
    pub(crate) fn is_whole(&self) -> bool {
        self.axis.is_none() && self.segments.is_none() && self.keys.is_none() && !self.clamped
    }

    /// Reduces the lines of `job`, whose slice has `len` elements.
    pub(crate) fn lay_out(
        &self,
        planner: &mut Planner<'_>,
        job: ScanJob<'_>,
        len: u64,
        results: Results<'_>,
    ) -> Result<(), Error> {
        let Self { axis, segments, keys, clamped } = self;
        if *clamped && keys.is_none() {
            let reason = "only `by_key` writes a number to clamp: leave it out".into();
            return Err(Error::InvalidArgument { argument: "clamped", reason });
        }
        let live = u64::from(job.count.limit);
        if let Some(marks) = segments {
            let bounds = planner.bounds(*marks)?;
            let store = results.checked(planner, bounds.segments.into())?;
            return planner.run(Segments { job: ScanJob { store: Some(&store), ..job }, bounds });
        }
        if let Some((keys, unique, runs)) = keys {
            let keys = keys.checked(planner, live)?;
            let room = live.min(results.slice.len()).min(unique.len());
            let unique = planner.output("unique", *unique, 4 * u64::from(keys.words), room)?;
            let unique = UniqueKeys { unique, room: room as u32 };
            let store = KeyedOutcomes(results.checked(planner, room)?, unique);
            let total = planner.result("runs", Some(*runs), 4, 1)?;
            let items = Items { kind: Item::Keyed, ..job.items.clone() };
            let total_limit = if *clamped { room as u32 } else { u32::MAX };
            let job = ScanJob { load: &keys, tile: Tile::Runs, items, total, total_limit, ..job };
            return planner.run(ScanJob { store: Some(&store), ..job });
        }
        let (shape, len) = match axis {
            Some(axis) => (axis.shape(len)?, len),
            None => ([1, live, 1], live),
        };
        let axes = Axes::checked(shape, len)?;
        let mut store = match axis {
            Some(_) => results.checked(planner, shape[0].saturating_mul(shape[2]))?,
            None => results.single(planner)?,
        };
        let Some(axes) = axes else { return Ok(()) };
        if let Outcome::Index(indexing) = &mut store.outcome {
            *indexing = Indexing {
                index_stride: axes.inner,
                index_period: axes.length.max(1),
                ..*indexing
            };
        }
        planner.run(Lines { job: ScanJob { store: Some(&store), ..job }, axes })
    }
}

/// Defines the options for a builder with the fields `common` and `grouping`.
macro_rules! grouping_methods {
    ($lifetime:lifetime) => {
        pub(crate) fn grouped(self, grouping: Grouping<$lifetime>) -> Self {
            Self { grouping, ..self }
        }

        /// Takes the input as a row-major `[outer, length, inner]` tensor and reduces its middle axis,
        /// for `outer * inner` results. Two runs of `inner` elements must fit a binding, and so must
        /// two of results, which for an index include its number.
        pub fn axis(
            mut self,
            outer: impl TryInto<u64>,
            length: impl TryInto<u64>,
            inner: impl TryInto<u64>,
        ) -> Self {
            self.common.one_of.note("axis");
            use upsweep_kernels::internal::{Axis, length as size};
            self.grouping.axis = Some(Axis::Middle([size(outer), size(length), size(inner)]));
            self
        }

        /// Reduces each run of `length` elements: the [`axis`](Self::axis) that is a matrix's last.
        pub fn rows(mut self, length: impl TryInto<u64>) -> Self {
            self.common.one_of.note("rows");
            let length = upsweep_kernels::internal::length(length);
            self.grouping.axis = Some(upsweep_kernels::internal::Axis::Rows(length));
            self
        }

        /// Reduces each of the segments `offsets[i]..offsets[i + 1]`. The offsets are `u32` and are
        /// clamped to the count, and a segment that ends before it starts is empty. Each array must
        /// fit one binding.
        pub fn segments(mut self, offsets: upsweep_kernels::Slice<$lifetime>) -> Self {
            self.common.one_of.note("segments");
            self.grouping.segments = Some(upsweep_kernels::internal::Marks::Offsets(offsets));
            self
        }

        /// Like [`segments`](Self::segments), for segments that are each a `[u32; 2]` of a start and an
        /// end. They may come in any order, leave gaps and overlap.
        pub fn ranges(mut self, ranges: upsweep_kernels::Slice<$lifetime>) -> Self {
            self.common.one_of.note("ranges");
            self.grouping.segments = Some(upsweep_kernels::internal::Marks::Ranges(ranges));
            self
        }

        /// Like [`ranges`](Self::ranges), with the starts and the ends in two `u32` arrays of one length.
        pub fn starts_and_ends(
            mut self,
            starts: upsweep_kernels::Slice<$lifetime>,
            ends: upsweep_kernels::Slice<$lifetime>,
        ) -> Self {
            self.common.one_of.note("starts_and_ends");
            self.grouping.segments =
                Some(upsweep_kernels::internal::Marks::StartsAndEnds(starts, ends));
            self
        }

        /// Reduces each run of elements whose `keys` are equal. `K` is a whole number of words, up to 16 KiB.
        /// For `f32` and `f64`, -0 equals +0 and every NaN equals every other. Other types compare by their bits.
        /// Each run's last key goes to `unique`, and their number to the `u32` in `runs`. When an output is
        /// too short, the first runs fill it and the number tells how far to grow it. Each array must fit one binding.
        pub fn by_key<K: bytemuck::Pod>(
            self,
            keys: upsweep_kernels::Slice<$lifetime>,
            unique: upsweep_kernels::Slice<$lifetime>,
            runs: upsweep_kernels::Slice<$lifetime>,
        ) -> Self {
            let ty = upsweep_kernels::internal::ElementType::of::<K>();
            self.internal_by_key(ty, [keys, unique, runs])
        }

        #[doc(hidden)]
        pub fn internal_by_key(
            mut self,
            ty: upsweep_kernels::internal::ElementType,
            [keys, unique, runs]: [upsweep_kernels::Slice<$lifetime>; 3],
        ) -> Self {
            self.common.one_of.note("by_key");
            self.grouping.keys = Some(($crate::options::KeySlice::of(keys, ty), unique, runs));
            self
        }

        /// With [`by_key`](Self::by_key), writes a number of at most the outputs' length.
        pub fn clamped(mut self) -> Self {
            self.grouping.clamped = true;
            self
        }
    };
}
pub(crate) use grouping_methods;
