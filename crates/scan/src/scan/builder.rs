//! The builder of scans. It checks the operands, and chooses the job that suits the options.

use bytemuck::Pod;
use upsweep_kernels::internal::{
    Axis, Column, Common, Counted, ElementType, Planner, SegmentSlices,
};
use upsweep_kernels::{
    Context, Error, Input, IntoSlice, Operand, Slice, axis_methods, plan_methods, segment_methods,
};

use super::columns::ColumnsJob;
use super::offsets::mark_heads;
use crate::engine::axes::Axes;
use crate::engine::items::Items;
use crate::engine::job::ScanJob;
use crate::engine::layout::Stored;
use crate::engine::load::{Blocks, Flags, KeySlice, Rows};
use crate::engine::part::KernelPart;
use crate::engine::passes::SinglePass;
use crate::engine::setup::Setup;
use crate::engine::source::{Elements, Source};
use crate::engine::store::Prefixes;
use crate::reduce::total::run_with_total;

/// The builder of a scan, which [`Scanner::exclusive`](crate::Scanner::exclusive) and
/// [`Scanner::inclusive`](crate::Scanner::inclusive) return.
///
/// The scan works in place unless it has an [`output`](Self::output). The input may be larger than a binding.
///
/// For numbers, scratch is under 1% of the input. Segment offsets add a bit for each element. An axis that is not the
/// last takes up to 7% of the input, or 13% for 16-bit floats, and up to as much as the input where a binding holds
/// only a few rows.
///
/// ```
/// use upsweep_scan::{Count, Error, Gpu, Op, Scanner, Slice};
///
/// let gpu = Gpu::open_blocking()?;
/// let sizes = gpu.upload(&[3u32, 1, 4, 1, 5])?;
/// // A live count, then draw arguments whose vertex count the scan fills in.
/// let state = gpu.upload(&[4u32, 0, 1, 0, 0])?;
/// let plan = Scanner::<u32>::new(&gpu, Op::Sum)?
///     .exclusive(&sizes)
///     .count(Count::gpu(state.buffer(), 0))
///     .total(Slice::at(state.buffer(), 4, 1))
///     .plan()?;
/// gpu.run(&plan);
/// assert_eq!(gpu.read_blocking(&sizes)?, [0, 3, 4, 8, 5]);
/// assert_eq!(gpu.read_blocking(&state)?, [4, 9, 1, 0, 0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Scan<'a, T> {
    setup: &'a Setup,
    input: Vec<Column<'a>>,
    inclusive: bool,
    reverse: bool,
    output: Option<Slice<'a>>,
    total: Option<Slice<'a>>,
    initial: Option<T>,
    heads: Option<Slice<'a>>,
    offsets: Option<SegmentSlices<'a>>,
    keys: Option<KeySlice<'a>>,
    axis: Option<Axis>,
    parameters: Option<Slice<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a, T: Pod] Scan<'a, T>);

impl<'a, T: Pod> Scan<'a, T> {
    pub(crate) fn new(setup: &'a Setup, input: impl Input<'a, T>, inclusive: bool) -> Self {
        Self {
            setup,
            input: input.into_columns(),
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

    /// Writes the results to `output`, and leaves the input as it is.
    pub fn output(self, output: impl Operand<'a, T>) -> Self {
        Self { output: Some(output.into_slice()), ..self }
    }

    /// Also writes the total, which is the initial value combined with every live element. A scan by segments, by key
    /// or along an axis cannot have one.
    pub fn total(self, total: impl Operand<'a, T>) -> Self {
        Self { total: Some(total.into_slice()), ..self }
    }

    /// Starts the scan, and each of its segments, from this value instead of the identity.
    pub fn initial(self, initial: T) -> Self {
        Self { initial: Some(initial), ..self }
    }

    /// Scans from the last live element to the first, so `combine` gets the later element as `a`.
    pub fn reverse(self) -> Self {
        Self { reverse: true, ..self }
    }

    /// Scans each segment separately. A segment starts at every element whose `u32` in `heads` is not zero.
    ///
    /// ```
    /// use upsweep_scan::{Error, Gpu, Op, Scanner};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (data, heads) = (gpu.upload(&[1i32, 2, 3, 4])?, gpu.upload(&[0u32, 0, 1, 0])?);
    /// let scanner = Scanner::<i32>::new(&gpu, Op::Sum)?;
    /// gpu.run(&scanner.inclusive(&data).heads(&heads).plan()?);
    /// assert_eq!(gpu.read_blocking(&data)?, [1, 3, 3, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn heads(mut self, heads: impl Operand<'a, u32>) -> Self {
        let heads = heads.into_slice();
        self.common.one_of.note("heads");
        Self { heads: Some(heads), ..self }
    }

    segment_methods! {
        'a,
        offsets,
        /// Elements that are in no segment are not written. Offsets that decrease leave unspecified values in the
        /// output, but nothing outside it is touched.
        ///
        /// ```
        /// use upsweep_scan::{Error, Gpu, Op, Scanner};
        ///
        /// let gpu = Gpu::open_blocking()?;
        /// let (data, offsets) = (gpu.upload(&[1i32, 2, 3, 4])?, gpu.upload(&[0u32, 2, 2, 4])?);
        /// let scanner = Scanner::<i32>::new(&gpu, Op::Sum)?;
        /// gpu.run(&scanner.inclusive(&data).segments(&offsets).plan()?);
        /// assert_eq!(gpu.read_blocking(&data)?, [1, 3, 3, 7]);
        /// # Ok::<(), Error>(())
        /// ```
        segments
    }

    /// Scans each run of elements with equal `keys` separately. `K` is a whole number of words, up to 16 KiB.
    /// For `f32` and `f64`, -0 equals +0 and every NaN equals every other. Other types compare by their bits.
    ///
    /// ```
    /// use upsweep_scan::{Error, Gpu, Op, Scanner};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (data, keys) = (gpu.upload(&[1i32, 2, 3, 4])?, gpu.upload(&[8u64, 8, 5, 5])?);
    /// let scanner = Scanner::<i32>::new(&gpu, Op::Sum)?;
    /// gpu.run(&scanner.inclusive(&data).by_key::<u64>(&keys).plan()?);
    /// assert_eq!(gpu.read_blocking(&data)?, [1, 3, 3, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn by_key<K: Pod>(self, keys: impl Operand<'a, K>) -> Self {
        self.internal_by_key(ElementType::of::<K>(), keys.into_slice())
    }

    #[doc(hidden)]
    pub fn internal_by_key(mut self, ty: ElementType, keys: Slice<'a>) -> Self {
        self.common.one_of.note("by_key");
        Self { keys: Some(KeySlice::of(keys, ty)), ..self }
    }

    axis_methods! {
        axis,
        /// Scans each row of `length` elements separately. This is the [`axis`](Self::axis) that is a matrix's last.
        rows,
        /// Takes the input as a row-major `[outer, length, inner]` tensor and scans along its middle
        /// axis, as ONNX CumSum does. Two rows of `inner` elements must fit a binding.
        ///
        /// ```
        /// use upsweep_scan::{Error, Gpu, Op, Scanner};
        ///
        /// let gpu = Gpu::open_blocking()?;
        /// let data = gpu.upload(&[1i32, 2, 3, 10, 20, 30])?;
        /// let scanner = Scanner::<i32>::new(&gpu, Op::Sum)?;
        /// gpu.run(&scanner.inclusive(&data).axis(1, 2, 3).plan()?);
        /// assert_eq!(gpu.read_blocking(&data)?, [1, 2, 3, 11, 22, 33]);
        /// # Ok::<(), Error>(())
        /// ```
        axis
    }

    /// Gives the [map](crate::Scanner::map) its third argument: one element, which is read on every run.
    pub fn parameters(self, parameters: impl IntoSlice<'a>) -> Self {
        Self { parameters: Some(parameters.into_slice()), ..self }
    }

    plan_methods! {
        /// No result past the count is written, and the [`total`](Self::total) covers only the elements before it.
        'a, setup.context, axis
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep scan");
        let (operator, source) = (&self.setup.operator, self.setup.source(&self.input)?);
        let mut counted = source.counted();
        let axes = self.checked_axes(counted[0].len())?;
        counted.extend(self.heads.or(self.keys.as_ref().map(KeySlice::slice)));
        let count = planner.count_along(self.axis, self.common.count, "input", &counted)?;
        let len = count.limit.into();
        let ((input, element), output) = self.checked_arrays(&mut planner, source, count)?;
        planner.set_count(&[output.range], count);
        let within = self.offsets.map(|it| planner.bounds(it)).transpose()?;

        // Find where the head flags come from, if the scan has segments of any kind.
        let narrow = axes.filter(|it| it.is_narrow(operator.words()));
        let row_length = axes.filter(|it| it.outer > 1 && it.inner == 1).map(|it| it.length);
        let head_flags: Option<Box<dyn KernelPart>> = match (self.heads, within, &self.keys, axes) {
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

        // Describe the job without segments first.
        let Self { inclusive, reverse, .. } = *self;
        let items = Items::new(operator.clone(), self.initial.as_ref().map(bytemuck::bytes_of));
        let items = if inclusive { items.keeping_negative_zero() } else { items };
        let store = Prefixes { output, inclusive, restarts: false, within };
        let mut job = ScanJob {
            input,
            element: &*element,
            store: Some(&store),
            in_place: input.range == output.range,
            reverse,
            row_length,
            ..ScanJob::new(count, input.range, items)
        };
        // In a single pass, each long row is a row group with tiles of its own, and so needs no head flags.
        if let Some(single_pass) = row_length.and_then(|_| SinglePass::of(&job, &planner)) {
            planner.run(single_pass)?;
            return Ok(planner);
        }
        let restarting = Prefixes { restarts: true, ..store };
        if let Some(flags) = head_flags.as_deref() {
            let items = job.items.segmented(inclusive);
            job = ScanJob { flags, store: Some(&restarting), items, ..job };
        }
        // The kernel for narrow rows takes the tensor as one tall matrix, whose blocks are segments.
        let matrix = narrow.map(|it| Axes { outer: 1, length: it.outer * it.length, ..it });
        match axes {
            Some(axes @ Axes { inner: 2.., length: period, .. }) => {
                let axes = matrix.unwrap_or(axes);
                planner.run(ColumnsJob { job, axes, is_narrow: narrow.is_some(), period })?
            }
            _ => run_with_total(&mut planner, job, self.total)?,
        }
        Ok(planner)
    }

    /// Checks and returns the input and the output, which are the same array for an in-place scan.
    fn checked_arrays(
        &self,
        planner: &mut Planner<'_>,
        source: Source<'a>,
        count: Counted,
    ) -> Result<(Elements<'a>, Stored), Error> {
        let (written, len) = (self.setup.operator.layout(), count.limit.into());
        match (source, self.output) {
            (Source::Plain(input), output) if self.setup.stored == written => {
                let (input, output) = planner.input_and_output(
                    ("input", input),
                    ("output", output),
                    written.size(),
                    len,
                )?;
                Ok((
                    self.setup.plain_elements(planner, input, self.parameters)?,
                    written.at(output),
                ))
            }
            (source, Some(output)) => {
                // Without segments, a scan binds the count, the output, the total, and its tree or its partial totals.
                let bindings = if self.has_segments() { Source::MOST_BINDINGS } else { 4 };
                let elements =
                    source.checked(planner, self.setup, count, self.parameters, bindings)?;
                Ok((elements, written.at(planner.output("output", output, written.size(), len)?)))
            }
            (_, None) => {
                let reason =
                    "the map's results cannot overwrite its elements in place: give an output"
                        .into();
                Err(Error::InvalidArgument { argument: "output", reason })
            }
        }
    }

    fn has_segments(&self) -> bool {
        self.heads.is_some() || self.offsets.is_some() || self.keys.is_some()
    }

    /// Checks and returns the axes of `len` elements. There are none without the option, or if the tensor is empty.
    fn checked_axes(&self, len: u64) -> Result<Option<Axes>, Error> {
        if self.total.is_some() && (self.has_segments() || self.axis.is_some()) {
            let reason =
                "a scan by segments or along an axis has no single total: leave it out".into();
            return Err(Error::InvalidArgument { argument: "total", reason });
        }
        let axes = self.axis.map_or(Ok(None), |axis| Axes::checked(axis.shape(len)?, len))?;
        Ok(axes.filter(|_| len > 0))
    }
}
