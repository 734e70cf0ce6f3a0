//! The builder of sorts.

use upsweep_kernels::internal::{Axis, Common, Lines, Marks, Planner, Range, check_moved_words};
use upsweep_kernels::{Context, Error, Slice, axis_methods, plan_methods};

use crate::indirect::LineSort;
use crate::job::{Segments, SortJob};
use crate::key::Order;
use crate::pass::Route;

/// What moves with the keys.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Payload<'a> {
    None,
    Values { values: Slice<'a>, words: u32 },
    Indices(Slice<'a>),
    Interleaved { words: u32 },
}

/// A sort being described; see [`Sorter`](crate::Sorter).
///
/// Every sort is stable, so its result is the same on every run and device. Each array without an
/// output of its own is sorted in place. Each must fit one binding, and have under 2^30 elements.
/// With a count on the GPU the time follows the count. Keys that are in order already take no pass.
///
/// An input that fits one workgroup needs no scratch. A longer one needs a copy of its arrays and
/// under 10% more, and a second copy of keys that an argsort leaves as they are. Long rows add about
/// 5 KiB each for 32-bit keys, and 9 KiB for 64-bit ones. So do segments, up to about half the size
/// of the keys, since any of them may be long; listing them takes 4 bytes each.
///
/// Packed keys, some [`bits`](Self::bits) of the [`numeric`](Self::numeric) order, and an [`axis`](Self::axis)
/// other than the last are sorted by way of an argsort of a copy in whole words. That adds a pass before it, and a gather for
/// each array that moves. Scratch is then about 16 bytes an element, or 24 with 64-bit keys, or if more,
/// 4 bytes and a copy of the largest array that is sorted in place.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sort<'a> {
    context: &'a Context,
    order: Order,
    keys: Slice<'a>,
    payload: Payload<'a>,
    output: Option<Slice<'a>>,
    output_values: Option<Slice<'a>>,
    axis: Option<Axis>,
    counts_in_line: bool,
    segments: Option<Marks<'a>>,
    common: Common<'a>,
}

impl<'a> Sort<'a> {
    pub(crate) fn new(
        context: &'a Context,
        order: Order,
        keys: Slice<'a>,
        payload: Payload<'a>,
    ) -> Self {
        Self {
            context,
            order,
            keys,
            payload,
            output: None,
            output_values: None,
            axis: None,
            counts_in_line: false,
            segments: None,
            common: Common::default(),
        }
    }

    /// Puts the highest key first. Equal keys still keep their input order.
    pub fn descending(self) -> Self {
        Self { order: self.order.descending(), ..self }
    }

    /// Orders floats as numbers, as NumPy and PyTorch do: -0 equals +0, and every NaN is the highest key,
    /// whatever its sign. Every key keeps its own bits. This order is the default, except with [`bits`](Self::bits).
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (keys, order) = (gpu.buffer(&[-f32::NAN, 0.0, -0.0, 1.0]), gpu.buffer(&[0u32; 4]));
    /// let sorter = Sorter::<f32>::new(&gpu.device)?;
    /// gpu.run(&sorter.argsort(Slice::new(&keys, 4), Slice::new(&order, 4)).numeric().plan()?);
    /// assert_eq!(gpu.read::<u32>(&order), [1, 2, 3, 0]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn numeric(self) -> Self {
        Self { order: self.order.numeric(), ..self }
    }

    /// Orders floats as [`f32::total_cmp`] does: -0 comes before +0, and a NaN is the lowest or the highest
    /// key by its sign. Processors differ in the sign that they give the NaN of 0/0.
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (keys, order) = (gpu.buffer(&[1.0, 0.0, -0.0, -f32::NAN]), gpu.buffer(&[0u32; 4]));
    /// let sorter = Sorter::<f32>::new(&gpu.device)?;
    /// gpu.run(&sorter.argsort(Slice::new(&keys, 4), Slice::new(&order, 4)).total_order().plan()?);
    /// assert_eq!(gpu.read::<u32>(&order), [3, 2, 1, 0]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn total_order(self) -> Self {
        Self { order: self.order.total_order(), ..self }
    }

    /// Compares only these bits, and takes at most a pass for every 8 of them. Signed and float
    /// keys are first mapped to the unsigned number of the same rank, floats in the
    /// [total order](Self::total_order) unless you ask for the [numeric](Self::numeric) one. Even without
    /// this, a pass is skipped when its bits are the same in every key.
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// let keys = gpu.buffer(&[0x12u32, 0x31, 0x21]);
    /// gpu.run(&Sorter::<u32>::new(&gpu.device)?.keys(Slice::new(&keys, 3)).bits(0..4).plan()?);
    /// assert_eq!(gpu.read::<u32>(&keys), [0x31, 0x21, 0x12]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn bits(self, bits: std::ops::Range<u32>) -> Self {
        Self { order: self.order.bits(bits), ..self }
    }

    /// Writes the sorted keys, or records, here, and leaves the input keys as they are.
    pub fn output(self, keys: Slice<'a>) -> Self {
        Self { output: Some(keys), ..self }
    }

    /// Writes the values of sorted pairs here, and leaves the input values as they are.
    pub fn output_values(self, values: Slice<'a>) -> Self {
        Self { output_values: Some(values), ..self }
    }

    axis_methods! {
        axis,
        /// Sorts each run of `length` elements alone. The input is a whole number of such rows.
        ///
        /// ```
        /// # use upsweep_radix_sort::{Slice, Sorter};
        /// # let gpu = upsweep_testkit::tuned();
        /// let matrix = gpu.buffer(&[9, 7, 8, 3, 2, 1]);
        /// gpu.run(&Sorter::<i32>::new(&gpu.device)?.keys(Slice::new(&matrix, 6)).rows(3).plan()?);
        /// assert_eq!(gpu.read::<i32>(&matrix), [7, 8, 9, 1, 2, 3]);
        /// # Ok::<(), upsweep_radix_sort::Error>(())
        /// ```
        rows,
        /// Takes each array as a row-major `[outer, length, inner]` tensor, and sorts along its middle axis.
        axis
    }

    /// Has an argsort count its indices from the start of their row, or along their axis. Not for segments.
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// // Each column of [[5, 1], [2, 8], [3, 0]].
    /// let (matrix, order) = (gpu.buffer(&[5u16, 1, 2, 8, 3, 0]), gpu.buffer(&[0u32; 6]));
    /// let sorter = Sorter::<u16>::new(&gpu.device)?;
    /// let argsort = sorter.argsort(Slice::new(&matrix, 6), Slice::new(&order, 6));
    /// gpu.run(&argsort.axis(1, 3, 2).indices_in_line().plan()?);
    /// assert_eq!(gpu.read::<u32>(&order), [1, 2, 2, 0, 0, 1]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn indices_in_line(self) -> Self {
        Self { counts_in_line: true, ..self }
    }

    /// Sorts each of the segments `offsets[i]..offsets[i + 1]` alone. The offsets are `u32` and are
    /// clamped to the count; elements in no segment are not written. Offsets that decrease leave
    /// unspecified elements in the output, but nothing outside it is touched.
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (keys, offsets) = (gpu.buffer(&[9u32, 7, 3, 2, 1]), gpu.buffer(&[0u32, 2, 2, 5]));
    /// let sorter = Sorter::<u32>::new(&gpu.device)?;
    /// gpu.run(&sorter.keys(Slice::new(&keys, 5)).segments(Slice::new(&offsets, 4)).plan()?);
    /// assert_eq!(gpu.read::<u32>(&keys), [7, 9, 1, 2, 3]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn segments(mut self, offsets: Slice<'a>) -> Self {
        self.common.one_of.note("segments");
        Self { segments: Some(Marks::Offsets(offsets)), ..self }
    }

    /// Like [`segments`](Self::segments), for segments that are each a `[u32; 2]` of a start and an
    /// end, as [`Sorter::key_ranges`](crate::Sorter::key_ranges) writes them. They may come in any
    /// order and leave gaps, and one that ends before it starts is empty. Segments that overlap leave
    /// unspecified elements in the output.
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (cells, depths) = (gpu.buffer(&[0u32, 0, 1, 1, 1]), gpu.buffer(&[9u32, 7, 3, 2, 1]));
    /// let (sorter, table) = (Sorter::<u32>::new(&gpu.device)?, gpu.buffer(&[[0u32; 2]; 2]));
    /// let ranges = Slice::new(&table, 2);
    /// gpu.run(&sorter.key_ranges(Slice::new(&cells, 5), ranges).plan()?);
    /// gpu.run(&sorter.keys(Slice::new(&depths, 5)).ranges(ranges).plan()?);
    /// assert_eq!(gpu.read::<u32>(&depths), [7, 9, 1, 2, 3]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn ranges(mut self, ranges: Slice<'a>) -> Self {
        self.common.one_of.note("ranges");
        Self { segments: Some(Marks::Ranges(ranges)), ..self }
    }

    /// Like [`ranges`](Self::ranges), with the starts and the ends in two `u32` arrays of one length.
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// let keys = gpu.buffer(&[9u32, 7, 5, 2, 1]);
    /// let (starts, ends) = (gpu.buffer(&[3u32, 0]), gpu.buffer(&[5u32, 2]));
    /// let sorter = Sorter::<u32>::new(&gpu.device)?;
    /// let sort = sorter.keys(Slice::new(&keys, 5));
    /// gpu.run(&sort.starts_and_ends(Slice::new(&starts, 2), Slice::new(&ends, 2)).plan()?);
    /// assert_eq!(gpu.read::<u32>(&keys), [7, 9, 5, 1, 2]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn starts_and_ends(mut self, starts: Slice<'a>, ends: Slice<'a>) -> Self {
        self.common.one_of.note("starts_and_ends");
        Self { segments: Some(Marks::StartsAndEnds(starts, ends)), ..self }
    }

    plan_methods!('a, context, axis);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep sort");
        self.check_options()?;
        let name =
            if matches!(self.payload, Payload::Interleaved { .. }) { "records" } else { "keys" };
        let count = planner.count(self.common.count, name, self.keys.len())?;
        let shape = self.axis.unwrap_or(Axis::Rows(self.keys.len())).shape(self.keys.len())?;
        let mut job = SortJob::new(self.order.clone(), count, Route::NONE);
        let (len, route) = (count.limit.into(), |(source, target)| Route { source, target });

        match self.payload {
            Payload::Values { values, words } => {
                let (values, output) = (("values", values), ("output_values", self.output_values));
                let ranges = planner.input_and_output(values, output, 4 * u64::from(words), len)?;
                (job.values, job.value_words) = (route(ranges), words);
            }
            Payload::Indices(indices) => {
                (job.values.target, job.value_words) =
                    (planner.output("indices", indices, 4, len)?, 1);
            }
            Payload::Interleaved { words } => job.record_words = words,
            Payload::None => {}
        }
        check_moved_words(
            if job.record_words > 0 { name } else { "values" },
            job.value_words.max(job.record_words),
        )?;
        let size = self.order.format.bytes() + 4 * u64::from(job.record_words);
        job.keys = route(match (self.payload, self.output) {
            (Payload::Indices(_), None) => {
                (planner.input(name, self.keys, size, len)?, Range::NONE)
            }
            _ => planner.input_and_output((name, self.keys), ("output", self.output), size, len)?,
        });
        if let Some(marks) = self.segments {
            job.segments = Segments::Bounded(planner.bounds(marks)?);
        }
        match Lines::holding(shape, count.limit)? {
            Some(lines) => {
                if self.segments.is_none() {
                    job.segments = Segments::Rows(lines.line_length);
                }
                planner.run(LineSort { job, lines, counts_in_line: self.counts_in_line })?;
            }
            None => planner.run(job)?,
        }
        Ok(planner)
    }

    fn check_options(&self) -> Result<(), Error> {
        let has_segments = self.segments.is_some();
        let (argument, reason) = match self.payload {
            payload
                if self.output_values.is_some() && !matches!(payload, Payload::Values { .. }) =>
            {
                ("output_values", "only pairs have values of their own: leave it out")
            }
            payload
                if self.counts_in_line
                    && (has_segments || !matches!(payload, Payload::Indices(_))) =>
            {
                ("indices_in_line", "it is for an argsort without segments: leave it out")
            }
            Payload::Interleaved { .. } if self.order.format.bits < 32 => {
                ("records", "their keys must be whole words: sort pairs instead")
            }
            _ => return Ok(()),
        };
        Err(Error::InvalidArgument { argument, reason: reason.into() })
    }
}
