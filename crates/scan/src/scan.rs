//! The builder of scans.

use bytemuck::Pod;
use upsweep_kernels::internal::{Planner, length};
use upsweep_kernels::{Context, Count, Error, Slice, plan_methods};

use crate::Scanner;
use crate::columns::{Axes, Columns};
use crate::items::Items;
use crate::kernel::ScanJob;
use crate::load::{Blocks, Heads, Rows};
use crate::stage::Stage;
use crate::store::Prefixes;

/// A scan being described; see [`Scanner::exclusive`] and [`Scanner::inclusive`].
///
/// It works in place unless it has an [`output`](Self::output).
/// The input may be larger than a binding. Scratch is under 1% of the input for numbers, and about
/// 3% along an axis that is not the last.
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
    axis: Option<[u64; 3]>,
    count: Option<Count<'a>>,
    scratch: Option<Slice<'a>>,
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
            axis: None,
            count: None,
            scratch: None,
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
    pub fn heads(self, heads: Slice<'a>) -> Self {
        Self { heads: Some(heads), ..self }
    }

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
    pub fn axis(
        self,
        outer: impl TryInto<u64>,
        length: impl TryInto<u64>,
        inner: impl TryInto<u64>,
    ) -> Self {
        Self {
            axis: Some([self::length(outer), self::length(length), self::length(inner)]),
            ..self
        }
    }

    /// Scans each run of `length` elements alone: the [`axis`](Self::axis) that is a matrix's last.
    pub fn rows(self, length: impl TryInto<u64>) -> Self {
        let length = self::length(length);
        let rows = self.input.len().checked_div(length).unwrap_or(0);
        self.axis(rows, length, 1)
    }

    plan_methods!('a, scanner.context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep scan");
        let axes = self.checked_axes()?;
        let count = planner.count(self.count, self.input.len())?;
        let (size, len) = (size_of::<T>() as u64, count.limit.into());
        let (input, output) =
            planner.input_and_output(("input", self.input), ("output", self.output), size, len)?;
        let total = planner.result("total", self.total, size, 1)?;
        let heads = self.heads.map(|heads| planner.input("heads", heads, 4, len)).transpose()?;
        let heads = heads.map(|heads| Heads { heads });
        let rows = axes.filter(|it| it.inner == 1 && it.outer > 1).map(|it| Rows::new(it.length));
        let narrow = axes.filter(|it| it.is_narrow(self.scanner.operator.words()));
        let blocks =
            narrow.filter(|it| it.outer > 1).map(|it| Blocks { period: it.length * it.inner });
        let segments = heads.as_ref().map(|it| it as &dyn Stage);
        let segments =
            segments.or(rows.as_ref().map(|it| it as _)).or(blocks.as_ref().map(|it| it as _));

        let initial = self.initial.as_ref().map(bytemuck::bytes_of);
        let mut job =
            ScanJob::new(count, input, Items::new(self.scanner.operator.clone(), initial));
        let restarts = segments.is_some();
        let store = Prefixes { output, words: job.words, inclusive: self.inclusive, restarts };
        (job.load, job.items.is_segmented) = (segments.unwrap_or(job.load), restarts);
        let (in_place, reverse) = (input == output, self.reverse);
        let job = ScanJob { store: Some(&store), in_place, reverse, total, ..job };
        let matrix = narrow.map(|it| Axes { outer: 1, length: it.outer * it.length, ..it });
        match matrix.or(axes) {
            Some(axes) if axes.inner > 1 => {
                planner.run(Columns { job, axes, is_narrow: narrow.is_some() })?
            }
            _ => planner.run(job)?,
        }
        Ok(planner)
    }

    /// The axes, unless there are none or the tensor is empty.
    fn checked_axes(&self) -> Result<Option<Axes>, Error> {
        let invalid = |argument, reason: String| Err(Error::InvalidArgument { argument, reason });
        if self.total.is_some() && (self.heads.is_some() || self.axis.is_some()) {
            return invalid(
                "total",
                "a scan by segments or along an axis has none: leave it out".into(),
            );
        }
        let Some(shape) = self.axis else { return Ok(None) };
        if self.heads.is_some() {
            return invalid("heads", "it cannot be combined with `axis`: choose one".into());
        }
        let len = self.input.len();
        if shape.iter().fold(1, |product: u64, &size| product.saturating_mul(size)) != len {
            return invalid(
                "axis",
                format!("the input has {len} elements: make {shape:?} multiply to that"),
            );
        }
        if len > Planner::MAX_LEN {
            return Err(Error::TooLong { argument: "input", len, max: Planner::MAX_LEN });
        }
        let [outer, length, inner] = shape.map(|size| size as u32);
        Ok((len > 0).then_some(Axes { outer, length, inner }))
    }
}
