//! The builder of sorts.

use std::marker::PhantomData;

use upsweep_kernels::internal::{
    Axis, Common, ElementType, Format, Lines, Planner, Range, SegmentSlices, check_element,
    check_moved_words,
};
use upsweep_kernels::{
    Context, Error, OutputFor, Slice, Untyped, axis_methods, plan_methods, segment_methods,
};

use crate::elements::InOut;
use crate::job::{PlainSort, Segments, SortJob};
use crate::key::Order;
use crate::ordinals::{LineSort, RunSort};

/// What a sort moves along with the keys.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Payload<'a> {
    None,
    Values { values: Slice<'a>, value: ElementType, words: u32 },
    Indices(Slice<'a>),
    Interleaved { words: u32 },
}

/// The builder of a sort, which a [`Sorter`](crate::Sorter) makes. Set its options, and then call
/// [`plan`](Self::plan). `K` and `V` are the element types of the arrays that it sorts, if they are arrays.
///
/// Every sort is stable, so its result is the same on every run and every device. An array that has no output of its
/// own is sorted in place. Each array must fit one storage binding and have fewer than 2^30 elements. With a count on
/// the GPU, the time follows the count rather than the capacity. Keys that are already in order take no pass.
///
/// # Scratch
///
/// Rows that fit one workgroup need no scratch. A longer input needs a copy of its arrays and under 10% more. An
/// argsort that leaves its keys as they are needs a second copy of them. Each long row adds about 5 KiB for 32-bit
/// keys, and 9 KiB for 64-bit keys. Any segment may turn out to be long, so segments add as much, up to about half the
/// size of the keys.
///
/// Values of 12 bytes and more are gathered after an argsort, unless the whole input fits one workgroup. That takes
/// 4 bytes for each element, and the larger of the argsort's scratch and a copy of values that are sorted in place.
///
/// Four kinds of sort work on a copy of the keys: those of 8- and 16-bit keys, those by some [`bits`](Self::bits) of
/// the [`numeric`](Self::numeric) order, those of records with such wide values, and those along an
/// [`axis`](Self::axis) other than the last whose lines do not fit one workgroup. That adds one pass before the sort,
/// and one for each array after it. Their scratch is at most about 16 bytes for each element, or 24 with 64-bit keys.
/// It is instead 4 bytes for each element and a copy of the largest array that is sorted in place, if that is more. The
/// copy of the keys has at least a word for each, and must fit one storage binding too.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sort<'a, K = Untyped, V = Untyped> {
    context: &'a Context,
    run: RunSort,
    order: Order,
    keys: Slice<'a>,
    payload: Payload<'a>,
    output: Option<Slice<'a>>,
    output_values: Option<Slice<'a>>,
    axis: Option<Axis>,
    counts_in_line: bool,
    /// The type of an argsort's indices.
    index: Format,
    segments: Option<SegmentSlices<'a>>,
    common: Common<'a>,
    elements: PhantomData<fn(K, V)>,
}

upsweep_kernels::operation!(['a, K: Copy, V: Copy] Sort<'a, K, V>);

impl<'a, K: Copy, V: Copy> Sort<'a, K, V> {
    pub(crate) fn new(
        context: &'a Context,
        run: RunSort,
        order: Order,
        keys: Slice<'a>,
        payload: Payload<'a>,
    ) -> Self {
        Self {
            context,
            run,
            order,
            keys,
            payload,
            output: None,
            output_values: None,
            axis: None,
            counts_in_line: false,
            index: Format::WORD,
            segments: None,
            common: Common::default(),
            elements: PhantomData,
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
    /// use upsweep_radix_sort::{Error, Gpu, Sorter};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (keys, order) = (gpu.upload(&[-f32::NAN, 0.0, -0.0, 1.0])?, gpu.zeros::<u32>(4)?);
    /// gpu.run(&Sorter::<f32>::new(&gpu)?.argsort(&keys, &order).numeric().plan()?);
    /// assert_eq!(gpu.read_blocking(&order)?, [1, 2, 3, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn numeric(self) -> Self {
        Self { order: self.order.numeric(), ..self }
    }

    /// Orders floats as [`f32::total_cmp`] does: -0 comes before +0, and a NaN is the lowest or the highest
    /// key by its sign. Processors differ in the sign that they give the NaN of 0/0.
    ///
    /// ```
    /// use upsweep_radix_sort::{Error, Gpu, Sorter};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (keys, order) = (gpu.upload(&[1.0, 0.0, -0.0, -f32::NAN])?, gpu.zeros::<u32>(4)?);
    /// gpu.run(&Sorter::<f32>::new(&gpu)?.argsort(&keys, &order).total_order().plan()?);
    /// assert_eq!(gpu.read_blocking(&order)?, [3, 2, 1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn total_order(self) -> Self {
        Self { order: self.order.total_order(), ..self }
    }

    /// Compares only this range of the keys' bits, which takes at most one pass for every 8 bits. Even without this
    /// option, a pass is skipped if its bits are the same in every key.
    ///
    /// Signed and float keys are first mapped to the unsigned integer that orders as they do. For floats that is the
    /// [total order](Self::total_order), unless you ask for the [numeric](Self::numeric) one.
    ///
    /// ```
    /// use upsweep_radix_sort::{Error, Gpu, Sorter};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let keys = gpu.upload(&[0x12u32, 0x31, 0x21])?;
    /// gpu.run(&Sorter::<u32>::new(&gpu)?.keys(&keys).bits(0..4).plan()?);
    /// assert_eq!(gpu.read_blocking(&keys)?, [0x31, 0x21, 0x12]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn bits(self, bits: std::ops::Range<u32>) -> Self {
        Self { order: self.order.bits(bits), ..self }
    }

    /// Writes the sorted keys, or the sorted records, to `keys`, and leaves the input keys as they are.
    pub fn output(self, keys: impl OutputFor<'a, K>) -> Self {
        Self { output: Some(keys.into_slice()), ..self }
    }

    /// Writes the values of sorted pairs to `values`, and leaves the input values as they are.
    pub fn output_values(self, values: impl OutputFor<'a, V>) -> Self {
        Self { output_values: Some(values.into_slice()), ..self }
    }

    axis_methods! {
        axis,
        /// Sorts each run of `length` elements alone. The input must be a whole number of such rows.
        ///
        /// ```
        /// use upsweep_radix_sort::{Error, Gpu, Sorter};
        ///
        /// let gpu = Gpu::open_blocking()?;
        /// let matrix = gpu.upload(&[9, 7, 8, 3, 2, 1])?;
        /// gpu.run(&Sorter::<i32>::new(&gpu)?.keys(&matrix).rows(3).plan()?);
        /// assert_eq!(gpu.read_blocking(&matrix)?, [7, 8, 9, 1, 2, 3]);
        /// # Ok::<(), Error>(())
        /// ```
        rows,
        /// Treats each array as a row-major `[outer, length, inner]` tensor, and sorts along its middle axis.
        axis
    }

    /// Has an argsort count its indices from the start of their row, or along their axis, instead of from the start of
    /// the keys. This option does not go with segments.
    ///
    /// ```
    /// use upsweep_radix_sort::{Error, Gpu, Sorter};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// // This sorts each column of the matrix [[5, 1], [2, 8], [3, 0]].
    /// let (matrix, order) = (gpu.upload(&[5u16, 1, 2, 8, 3, 0])?, gpu.zeros::<u32>(6)?);
    /// let sorter = Sorter::<u16>::new(&gpu)?;
    /// gpu.run(&sorter.argsort(&matrix, &order).axis(1, 3, 2).indices_in_line().plan()?);
    /// assert_eq!(gpu.read_blocking(&order)?, [1, 2, 2, 0, 0, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn indices_in_line(self) -> Self {
        Self { counts_in_line: true, ..self }
    }

    /// Has an argsort write its indices as `i64`, as ONNX and PyTorch do, instead of `u32`. That takes one more pass
    /// over the indices, and 4 more bytes of scratch for each. Only a slice needs this option, since an array's type
    /// tells.
    ///
    /// ```
    /// use upsweep_radix_sort::{Error, Gpu, Sorter};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (keys, order) = (gpu.upload(&[30u32, 10, 20])?, gpu.zeros::<i64>(3)?);
    /// gpu.run(&Sorter::<u32>::new(&gpu)?.argsort(&keys, order.slice()).i64_indices().plan()?);
    /// assert_eq!(gpu.read_blocking(&order)?, [1, 2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn i64_indices(self) -> Self {
        Self { index: Format::unsigned(64), ..self }
    }

    segment_methods! {
        'a,
        segments,
        /// Elements that lie in no segment are not written. Offsets that decrease leave unspecified elements in the
        /// output, but nothing outside the output is touched.
        ///
        /// ```
        /// use upsweep_radix_sort::{Error, Gpu, Sorter};
        ///
        /// let gpu = Gpu::open_blocking()?;
        /// let (keys, offsets) = (gpu.upload(&[9u32, 7, 3, 2, 1])?, gpu.upload(&[0u32, 2, 2, 5])?);
        /// gpu.run(&Sorter::<u32>::new(&gpu)?.keys(&keys).segments(&offsets).plan()?);
        /// assert_eq!(gpu.read_blocking(&keys)?, [7, 9, 1, 2, 3]);
        /// # Ok::<(), Error>(())
        /// ```
        segments,
        /// [`Sorter::key_ranges`](crate::Sorter::key_ranges) writes such ranges. Segments that overlap leave
        /// unspecified elements in the output.
        ///
        /// ```
        /// use upsweep_radix_sort::{Error, Gpu, Sorter};
        ///
        /// let gpu = Gpu::open_blocking()?;
        /// // This sorts the depths within each cell.
        /// let (cells, depths) = (gpu.upload(&[0u32, 0, 1, 1, 1])?, gpu.upload(&[9u32, 7, 3, 2, 1])?);
        /// let (sorter, ranges) = (Sorter::<u32>::new(&gpu)?, gpu.zeros::<[u32; 2]>(2)?);
        /// gpu.run(&sorter.key_ranges(&cells, &ranges).plan()?);
        /// gpu.run(&sorter.keys(&depths).ranges(&ranges).plan()?);
        /// assert_eq!(gpu.read_blocking(&depths)?, [7, 9, 1, 2, 3]);
        /// # Ok::<(), Error>(())
        /// ```
        ranges,
        /// ```
        /// use upsweep_radix_sort::{Error, Gpu, Sorter};
        ///
        /// let gpu = Gpu::open_blocking()?;
        /// let keys = gpu.upload(&[9u32, 7, 5, 2, 1])?;
        /// let (starts, ends) = (gpu.upload(&[3u32, 0])?, gpu.upload(&[5u32, 2])?);
        /// let sorter = Sorter::<u32>::new(&gpu)?;
        /// gpu.run(&sorter.keys(&keys).starts_and_ends(&starts, &ends).plan()?);
        /// assert_eq!(gpu.read_blocking(&keys)?, [7, 9, 5, 1, 2]);
        /// # Ok::<(), Error>(())
        /// ```
        starts_and_ends
    }

    plan_methods!(
        /// Elements past the count take no part in the sort, and nothing is written past the count in any output.
        'a,
        context,
        axis
    );

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep sort");
        self.check_options()?;
        let name =
            if matches!(self.payload, Payload::Interleaved { .. }) { "records" } else { "keys" };
        let values = match self.payload {
            Payload::Values { values, .. } => values,
            _ => self.keys,
        };
        let count =
            planner.count_along(self.axis, self.common.count, name, &[self.keys, values])?;
        let shape = self.axis.unwrap_or(Axis::Rows(self.keys.len())).shape(self.keys.len())?;
        let mut job = SortJob::new(self.order.clone(), count, InOut::NONE);
        let (len, in_out) = (count.limit.into(), |(source, target)| InOut { source, target });

        match self.payload {
            Payload::Values { values, value, words } => {
                self.output_values
                    .map_or(Ok(()), |it| check_element("output_values", it, value))?;
                let (values, output) = (("values", values), ("output_values", self.output_values));
                let ranges = planner.input_and_output(values, output, 4 * u64::from(words), len)?;
                (job.values, job.value_words) = (in_out(ranges), words);
            }
            Payload::Indices(indices) => {
                (job.values.target, job.value_words) =
                    (planner.output("indices", indices, self.index.bytes(), len)?, 1);
            }
            Payload::Interleaved { words } => job.record_words = words,
            Payload::None => {}
        }
        check_moved_words(
            if job.record_words > 0 { name } else { "values" },
            job.value_words.max(job.record_words),
        )?;
        let size = self.order.format.bytes() + 4 * u64::from(job.record_words);
        if let Some(output) = self.output.filter(|_| job.record_words == 0) {
            check_element("output", output, ElementType::number(self.order.format))?;
        }
        job.keys = in_out(match (self.payload, self.output) {
            (Payload::Indices(_), None) => {
                (planner.input(name, self.keys, size, len)?, Range::NONE)
            }
            _ => planner.input_and_output((name, self.keys), ("output", self.output), size, len)?,
        });
        planner.set_count(&[job.keys.target, job.values.target], count);
        if let Some(marks) = self.segments {
            job.segments = Segments::Bounded(planner.bounds(marks)?);
        }
        match Lines::holding(shape, count.limit)? {
            Some(lines) => {
                if self.segments.is_none() {
                    job.segments = Segments::Rows(lines.line_length);
                }
                (self.run)(
                    &mut planner,
                    LineSort { job, lines, counts_in_line: self.counts_in_line, index: self.index },
                )?;
            }
            // Without keys, the job only checks its options.
            None => planner.run(PlainSort(job))?,
        }
        Ok(planner)
    }

    fn check_options(&self) -> Result<(), Error> {
        let is_argsort = matches!(self.payload, Payload::Indices(_));
        let has_values = matches!(self.payload, Payload::Values { .. });
        let has_records = matches!(self.payload, Payload::Interleaved { .. });
        let (argument, reason) = if self.output_values.is_some() && !has_values {
            ("output_values", "only a sort of pairs has an array of values: leave this option out")
        } else if self.counts_in_line && (!is_argsort || self.segments.is_some()) {
            ("indices_in_line", "only an argsort without segments takes this option: leave it out")
        } else if self.index.bits == 64 && !is_argsort {
            ("i64_indices", "only an argsort writes indices: leave this option out")
        } else if has_records && self.order.format.bits < 32 {
            ("records", "the keys of records must be whole words: sort pairs instead")
        } else {
            return Ok(());
        };
        Err(Error::InvalidArgument { argument, reason: reason.into() })
    }
}
