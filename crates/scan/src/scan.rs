//! The builder of scans.

use bytemuck::Pod;
use upsweep_kernels::internal::{Axis, Common, ElementType, Marks, Planner};
use upsweep_kernels::{Context, Error, Slice, plan_methods};

use crate::Scanner;
use crate::array::Array;
use crate::axes::Axes;
use crate::columns::Columns;
use crate::element::{Call, Words};
use crate::items::Items;
use crate::kernel::ScanJob;
use crate::load::{Blocks, Flags, Rows};
use crate::options::KeySlice;
use crate::segments::mark_heads;
use crate::single_pass::SinglePass;
use crate::stage::Stage;
use crate::store::Prefixes;
use crate::total::run_with_total;

/// A scan being described; see [`Scanner::exclusive`] and [`Scanner::inclusive`].
///
/// It works in place unless it has an [`output`](Self::output).
/// The input may be larger than a binding. Scratch is under 1% of the input for numbers. Offsets take
/// a bit for each element. An axis that is not the last takes up to 7% of the input, or 13% for 16-bit floats,
/// and up to as much as the input where a binding holds only a few rows.
///
/// ```
/// # use upsweep_scan::{Count, Op, Scanner, Slice};
/// # let gpu = upsweep_testkit::tuned();
/// let sizes = gpu.buffer(&[3u32, 1, 4, 1, 5]);
/// // A live count, then draw arguments whose vertex count the scan fills in.
/// let state = gpu.buffer(&[4u32, 0, 1, 0, 0]);
/// let plan = Scanner::<u32>::new(&gpu.device, Op::Sum)?
///     .exclusive(Slice::new(&sizes, 5))
///     .count(Count::gpu(&state, 0))
///     .total(Slice::at(&state, 4, 1))
///     .plan()?;
/// gpu.run(&plan);
/// assert_eq!(gpu.read::<u32>(&sizes), [0, 3, 4, 8, 5]);
/// assert_eq!(gpu.read::<u32>(&state), [4, 9, 1, 0, 0]);
/// # Ok::<(), upsweep_scan::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Scan<'a, T> {
    scanner: &'a Scanner<T>,
    input: Slice<'a>,
    inclusive: bool,
    reverse: bool,
    output: Option<Slice<'a>>,
    total: Option<Slice<'a>>,
    initial: Option<T>,
    heads: Option<Slice<'a>>,
    offsets: Option<Slice<'a>>,
    keys: Option<KeySlice<'a>>,
    axis: Option<Axis>,
    parameters: Option<Slice<'a>>,
    common: Common<'a>,
}

impl<'a, T: Pod> Scan<'a, T> {
    pub(crate) fn new(scanner: &'a Scanner<T>, input: Slice<'a>, inclusive: bool) -> Self {
        Self {
            scanner,
            input,
            inclusive,
            reverse: false,
            output: None,
            total: None,
            initial: None,
            heads: None,
            offsets: None,
            keys: None,
            axis: None,
            parameters: None,
            common: Common::default(),
        }
    }

    /// Writes the results here, and leaves the input as it is.
    pub fn output(self, output: Slice<'a>) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Also writes the initial value combined with every element. Not with segments or an axis.
    pub fn total(self, total: Slice<'a>) -> Self {
        Self { total: Some(total), ..self }
    }

    /// Starts the scan, and each of its segments, from this value instead of the identity.
    pub fn initial(self, initial: T) -> Self {
        Self { initial: Some(initial), ..self }
    }

    /// Scans from the last live element to the first, so `combine` gets the later element as `a`.
    pub fn reverse(self) -> Self {
        Self { reverse: true, ..self }
    }

    /// Scans each segment alone. One starts wherever the `u32` in `heads` is not zero.
    ///
    /// ```
    /// # use upsweep_scan::{Op, Scanner, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// # let scanner = Scanner::<i32>::new(&gpu.device, Op::Sum)?;
    /// let (data, heads) = (gpu.buffer(&[1, 2, 3, 4]), gpu.buffer(&[0, 0, 1, 0]));
    /// gpu.run(&scanner.inclusive(Slice::new(&data, 4)).heads(Slice::new(&heads, 4)).plan()?);
    /// assert_eq!(gpu.read::<i32>(&data), [1, 3, 3, 7]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn heads(mut self, heads: Slice<'a>) -> Self {
        self.common.one_of.note("heads");
        Self { heads: Some(heads), ..self }
    }

    /// Scans each of the segments `offsets[i]..offsets[i + 1]` alone. The offsets are `u32` and are
    /// clamped to the count; elements in no segment are not written. Offsets that decrease leave
    /// unspecified elements in the output, but nothing outside it is touched.
    ///
    /// ```
    /// # use upsweep_scan::{Op, Scanner, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// # let scanner = Scanner::<i32>::new(&gpu.device, Op::Sum)?;
    /// let (data, offsets) = (gpu.buffer(&[1, 2, 3, 4]), gpu.buffer(&[0u32, 2, 2, 4]));
    /// gpu.run(&scanner.inclusive(Slice::new(&data, 4)).segments(Slice::new(&offsets, 4)).plan()?);
    /// assert_eq!(gpu.read::<i32>(&data), [1, 3, 3, 7]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn segments(mut self, offsets: Slice<'a>) -> Self {
        self.common.one_of.note("segments");
        Self { offsets: Some(offsets), ..self }
    }

    /// Scans alone each run of elements whose `keys` are equal. `K` is a whole number of words, up to 16 KiB.
    /// For `f32` and `f64`, -0 equals +0 and every NaN equals every other. Other types compare by their bits.
    ///
    /// ```
    /// # use upsweep_scan::{Op, Scanner, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// # let scanner = Scanner::<i32>::new(&gpu.device, Op::Sum)?;
    /// let (data, keys) = (gpu.buffer(&[1, 2, 3, 4]), gpu.buffer(&[8u64, 8, 5, 5]));
    /// gpu.run(&scanner.inclusive(Slice::new(&data, 4)).by_key::<u64>(Slice::new(&keys, 4)).plan()?);
    /// assert_eq!(gpu.read::<i32>(&data), [1, 3, 3, 7]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn by_key<K: Pod>(self, keys: Slice<'a>) -> Self {
        self.internal_by_key(ElementType::of::<K>(), keys)
    }

    #[doc(hidden)]
    pub fn internal_by_key(mut self, ty: ElementType, keys: Slice<'a>) -> Self {
        self.common.one_of.note("by_key");
        Self { keys: Some(KeySlice::of(keys, ty)), ..self }
    }

    upsweep_kernels::axis_methods! {
        axis,
        /// Scans each run of `length` elements alone: the [`axis`](Self::axis) that is a matrix's last.
        rows,
        /// Takes the input as a row-major `[outer, length, inner]` tensor and scans along its middle
        /// axis, as ONNX CumSum does. Two runs of `inner` elements must fit a binding.
        ///
        /// ```
        /// # use upsweep_scan::{Op, Scanner, Slice};
        /// # let gpu = upsweep_testkit::tuned();
        /// # let scanner = Scanner::<i32>::new(&gpu.device, Op::Sum)?;
        /// let matrix = gpu.buffer(&[1, 2, 3, 10, 20, 30]);
        /// gpu.run(&scanner.inclusive(Slice::new(&matrix, 6)).axis(1, 2, 3).plan()?);
        /// assert_eq!(gpu.read::<i32>(&matrix), [1, 2, 3, 11, 22, 33]);
        /// # Ok::<(), upsweep_scan::Error>(())
        /// ```
        axis
    }

    /// The one element that a [map](Scanner::map) gets as its third argument, read on each run.
    pub fn parameters(self, parameters: Slice<'a>) -> Self {
        Self { parameters: Some(parameters), ..self }
    }

    plan_methods!('a, scanner.context, axis);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep scan");
        let Scanner { operator, map, .. } = self.scanner;
        let axes = self.checked_axes()?;
        let count = planner.count(self.common.count, "input", self.input.len())?;
        let len = count.limit.into();
        let (input, output) = self.checked_arrays(&mut planner, len)?;
        let map = Call::of(&mut planner, map.as_ref(), self.parameters)?;
        let within = self.offsets.map(|it| planner.bounds(Marks::Offsets(it))).transpose()?;
        let narrow = axes.filter(|it| it.is_narrow(operator.words()));
        let row_length = axes.filter(|it| it.outer > 1 && it.inner == 1).map(|it| it.length);
        let segments: Option<Box<dyn Stage>> = match (self.heads, within, &self.keys, axes) {
            (Some(heads), ..) => {
                Some(Box::new(Flags::checked(&mut planner, "heads", heads, 32, len)?))
            }
            (_, Some(bounds), ..) => Some(Box::new(mark_heads(&mut planner, count, bounds)?)),
            (.., Some(keys), _) => Some(Box::new(keys.checked(&mut planner, len)?)),
            (.., Some(Axes { outer: 2.., length, inner })) if narrow.is_some() => {
                Some(Box::new(Blocks { period: length * inner }))
            }
            _ => row_length.map(|length| Box::new(Rows::new(length)) as _),
        };

        let Self { inclusive, reverse, .. } = *self;
        let items = Items::new(operator.clone(), self.initial.as_ref().map(bytemuck::bytes_of));
        let items = if inclusive { items.keeping_negative_zero() } else { items };
        let store = Prefixes { output, inclusive, restarts: false, within };
        let mut job = ScanJob {
            input,
            element: map.as_ref().map_or(&Words as &dyn Stage, |it| it),
            store: Some(&store),
            in_place: input.range == output.range,
            reverse,
            row_length,
            ..ScanJob::new(count, input.range, items)
        };
        // Long rows have tiles of their own, and so need no flags.
        if let Some(single_pass) = row_length.and_then(|_| SinglePass::of(&job, &planner)) {
            planner.run(single_pass)?;
            return Ok(planner);
        }
        let restarting = Prefixes { restarts: true, ..store };
        if let Some(load) = segments.as_deref() {
            let items = job.items.segmented(inclusive);
            job = ScanJob { load, store: Some(&restarting), items, ..job };
        }
        let matrix = narrow.map(|it| Axes { outer: 1, length: it.outer * it.length, ..it });
        match matrix.or(axes) {
            Some(axes) if axes.inner > 1 => {
                planner.run(Columns { job, axes, is_narrow: narrow.is_some() })?
            }
            _ => run_with_total(&mut planner, job, self.total)?,
        }
        Ok(planner)
    }

    fn checked_arrays(&self, planner: &mut Planner<'_>, len: u64) -> Result<(Array, Array), Error> {
        let (stored, written) = (self.scanner.stored, self.scanner.operator.layout());
        let (input, output) = match self.output {
            _ if stored == written => planner.input_and_output(
                ("input", self.input),
                ("output", self.output),
                stored.size(),
                len,
            )?,
            Some(output) => (
                planner.input("input", self.input, stored.size(), len)?,
                planner.output("output", output, written.size(), len)?,
            ),
            None => {
                let reason =
                    "the map's results are not stored as its elements are: give one".into();
                return Err(Error::InvalidArgument { argument: "output", reason });
            }
        };
        Ok((stored.at(input), written.at(output)))
    }

    /// The axes, unless there are none or the tensor is empty.
    fn checked_axes(&self) -> Result<Option<Axes>, Error> {
        let has_segments = self.heads.is_some() || self.offsets.is_some() || self.keys.is_some();
        if self.total.is_some() && (has_segments || self.axis.is_some()) {
            let reason = "a scan by segments or along an axis has none: leave it out".into();
            return Err(Error::InvalidArgument { argument: "total", reason });
        }
        let len = self.input.len();
        let axes = self.axis.map_or(Ok(None), |axis| Axes::checked(axis.shape(len)?, len))?;
        Ok(axes.filter(|_| !self.input.is_empty()))
    }
}
