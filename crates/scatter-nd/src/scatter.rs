//! [`Scatter`], the builder of ScatterND and ScatterElements. Its `lay_out` is the outline of the whole operation:
//!
//! 1. Check the shapes and the operands.
//! 2. Copy the data to the output, unless the scatter is in place.
//! 3. With `from_identity`, reset the rows that will get an update.
//! 4. Apply the updates by the chosen [`Method`], and divide if the reduction is a mean.

use upsweep_kernels::internal::{Common, ElementType, Planner, check_element};

use crate::element::Kind;
use crate::layout::{Indexing, Matrix, Mean, Moves, Tuples, copy_elements};
use crate::method::{Method, kernel_reduction};
use crate::options::Mode;
use crate::shapes::Shapes;
use crate::tensor::Untyped;
use crate::{Context, Error, IntoSlice, Operand, Reduction, ScatterOptions, Slice, Status};

/// A scatter that has not been planned yet. [`Scatterer::scatter`](crate::Scatterer::scatter) makes one. By default
/// it is in place and unordered, uses [`Reduction::None`], and skips bad tuples.
///
/// # Order
///
/// An unordered scatter gives the same result on every run, with two exceptions that
/// [`repeatable`](Self::repeatable) and [`ordered`](Self::ordered) remove:
///
/// - Under `None`, any of the duplicate tuples may win.
/// - Float sums and products, and means of `f32` and `f64`, are grouped in any way. Updates may be combined with
///   each other before they meet the data. That changes the rounding, and huge updates can overflow together.
///
/// # Scratch
///
/// A scatter needs up to 4 bytes for each tuple. It needs about 17 if the tuples are sorted, and up to 24 for narrow
/// rows in 64 MiB of data or more. A mean adds 4 bytes for each row of the data. Unless it is of `f32` or `f64`, it
/// also adds 8 or 12 bytes for each element, up to the size of one binding.
///
/// # Errors
///
/// Besides the errors that every operation has, [`plan`](Self::plan) fails if the shapes break [ONNX's
/// rules](crate#onnxs-rules-and-their-errors), and for a mean of `bool`. Without the cargo feature `ordered` it
/// also fails if the tuples would have to be sorted, as they are for any scatter of 64-bit elements except a mean
/// of integers.
#[derive(Clone, Debug)]
#[must_use = "a scatter does nothing until it is planned and recorded"]
pub struct Scatter<'a> {
    context: &'a Context,
    data: Untyped<'a>,
    updates: Untyped<'a>,
    indexing: Indexing<'a>,
    reduction: Reduction,
    mode: Mode,
    /// Whether `from_identity` was called.
    resets: bool,
    output: Option<Slice<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Scatter<'a>);

impl<'a> Scatter<'a> {
    pub(crate) fn new(
        context: &'a Context,
        data: Untyped<'a>,
        indices: Untyped<'a>,
        updates: Untyped<'a>,
    ) -> Self {
        Self {
            context,
            data,
            updates,
            indexing: Indexing::new(indices),
            reduction: Reduction::None,
            mode: Mode::Unordered,
            resets: false,
            output: None,
            common: Common::default(),
        }
    }

    /// Applies the options of a call on host slices.
    pub(crate) fn options(mut self, options: ScatterOptions) -> Self {
        (self.indexing.clamps, self.indexing.axis) = (options.clamps, options.axis);
        Self { reduction: options.reduction, mode: options.mode, resets: options.resets, ..self }
    }

    /// Sets how an update is combined with the value in its cell.
    pub fn reduction(self, reduction: Reduction) -> Self {
        Self { reduction, ..self }
    }

    /// Switches to ONNX's ScatterElements along `axis`. A negative `axis` counts from the last.
    ///
    /// The indices and the updates have the same shape, with as many axes as the data. Each update goes to the
    /// element with its own coordinates, except that its index replaces the coordinate on `axis`. On the other axes
    /// the indices must therefore be no larger than the data. [`count`](Self::count) and [`status`](Self::status)
    /// treat each index as a tuple.
    ///
    /// ```
    /// use upsweep_scatter_nd::{Reduction, ScatterOptions, blocking};
    ///
    /// let mut data = [0, 0, 0, 0, 0, 0];
    /// let options = ScatterOptions::new(Reduction::Add).elements(1);
    /// blocking::scatter((&mut data, &[2, 3]), (&[2, 2, 0, -2], &[2, 2]), (&[1, 2, 4, 8], &[2, 2]), options)?;
    /// assert_eq!(data, [0, 0, 3, 4, 8, 0]);
    /// # Ok::<(), upsweep_scatter_nd::Error>(())
    /// ```
    #[doc(alias = "ScatterElements")]
    pub fn elements(mut self, axis: isize) -> Self {
        self.indexing.axis = Some(axis);
        self
    }

    /// Leaves the original value out of every cell that gets an update, as PyTorch's
    /// `include_self=False` does. The other cells keep theirs. It takes one more pass over the indices.
    ///
    /// ```
    /// use upsweep_scatter_nd::{Reduction, ScatterOptions, blocking};
    ///
    /// let mut means = [99f32, 99.0];
    /// let options = ScatterOptions::new(Reduction::Mean).from_identity();
    /// blocking::scatter((&mut means, &[2]), (&[0, 0], &[2, 1]), (&[1.0, 2.0], &[2]), options)?;
    /// assert_eq!(means, [1.5, 99.0]);
    /// # Ok::<(), upsweep_scatter_nd::Error>(())
    /// ```
    #[doc(alias = "include_self")]
    pub fn from_identity(self) -> Self {
        Self { resets: true, ..self }
    }

    /// Gives the result of applying the updates one after another, on every run and on both paths. The result is
    /// the same bit for bit, except for the payload of a NaN. If the order can affect the result, the scatter sorts
    /// the tuples by row.
    #[cfg(feature = "ordered")]
    pub fn ordered(self) -> Self {
        Self { mode: Mode::Ordered, ..self }
    }

    /// Gives the same bits on every run and on both paths, though not always those of a serial loop.
    ///
    /// Unlike [`ordered`](Self::ordered), this mode groups the float sum or product of a row with many tuples in a
    /// fixed tree, so its time hardly depends on how many tuples share a row. The grouping depends on all the
    /// indices, not only on those of that row. If `ordered` is set too, it takes precedence.
    ///
    /// ```
    /// use upsweep_scatter_nd::{Reduction, ScatterOptions, blocking};
    ///
    /// let (indices, updates) = ([0i64; 5000], [0.1f32; 5000]);
    /// let options = ScatterOptions::new(Reduction::Add).repeatable();
    /// let mut sums = [[0.0f32]; 2];
    /// for sum in &mut sums {
    ///     blocking::scatter((sum, &[1]), (&indices, &[5000, 1]), (&updates, &[5000]), options)?;
    /// }
    /// assert!(sums[0] == sums[1] && (sums[0][0] - 500.0).abs() < 0.01);
    /// # Ok::<(), upsweep_scatter_nd::Error>(())
    /// ```
    #[cfg(feature = "ordered")]
    pub fn repeatable(self) -> Self {
        Self { mode: self.mode.max(Mode::Repeatable), ..self }
    }

    /// Moves an index that is out of range to the nearer end of its axis, instead of skipping its tuple. The
    /// [`status`](Self::status) still counts the tuple as bad.
    pub fn clamp(mut self) -> Self {
        self.indexing.clamps = true;
        self
    }

    /// Leaves the data as it is, and writes the whole resulting tensor to `output`.
    pub fn output(self, output: impl IntoSlice<'a>) -> Self {
        Self { output: Some(output.into_slice()), ..self }
    }

    /// Writes a [`Status`](crate::Status), which counts the bad tuples, to `status` on every run. The slice holds
    /// two `u32` words.
    pub fn status(mut self, status: impl Operand<'a, Status>) -> Self {
        self.indexing.status = Some(status.into_slice());
        self
    }

    upsweep_kernels::plan_methods!(
        /// A scatter counts index tuples, in row-major order. Tuples past the count are neither checked nor applied.
        /// Whatever the count, the [`status`](Self::status) is written, and an [`output`](Self::output) receives
        /// all of the data.
        'a,
        context
    );

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let (data, updates, format) = (&self.data, &self.updates, self.data.format);
        let Indexing { indices, axis, .. } = &self.indexing;
        let shapes = Shapes::of_scatter(&data.shape, &indices.shape, &updates.shape, *axis)?;
        let is_mean = self.reduction == Reduction::Mean;
        if is_mean && format.kind == Kind::Bool {
            let reason = "`bool` has no mean: use `Max` or `Min`".into();
            return Err(Error::InvalidArgument { argument: "reduction", reason });
        }

        let mut planner = Planner::new(context, "upsweep scatter");
        self.output
            .map_or(Ok(()), |it| check_element("output", it, ElementType::number(format)))?;
        let (input, output) = planner.input_and_output(
            ("data", data.slice),
            ("output", self.output),
            format.bytes(),
            shapes.data_len(),
        )?;
        let updates =
            planner.input("updates", updates.slice, format.bytes(), shapes.slices_len())?;
        let mut tuples = Tuples::new(
            &mut planner,
            &self.indexing,
            self.common.count,
            &shapes,
            Some(self.updates.slice),
        )?;
        tuples.has_fixed_chunks = self.mode == Mode::Repeatable;
        if input != output {
            copy_elements(&mut planner, input, output, format, shapes.data_len())?;
        }

        let mut matrix = Matrix::new(format, shapes.width, output, updates);
        let method = Method::of_scatter(format, self.reduction, self.mode)
            .on_device(planner.profile(), format);
        // `None` overwrites the original value anyway, and an exact sum starts from zero in scratch.
        if self.resets && self.reduction != Reduction::None && method != Method::AddExactly {
            // The identity of a minimum of bytes is 255, which is no `bool`. That of a product is 1, which is
            // `true`.
            let reduction = match kernel_reduction(format, self.reduction) {
                Reduction::Min if format.kind == Kind::Bool => Reduction::Mul,
                other => other,
            };
            planner.run(Moves(&tuples, &[(matrix, Method::Reset(reduction))]))?;
        }
        tuples.prepare(&mut planner, format, method);
        let method = method.for_shapes(planner.profile(), format, &shapes);
        if method.only_copies() {
            matrix = matrix.as_bits(&shapes)?;
        }
        if is_mean {
            planner.run(Mean {
                tuples: &tuples,
                matrix,
                sum: method,
                counts_original: !self.resets,
            })?;
        } else {
            planner.run(Moves(&tuples, &[(matrix, method)]))?;
        }
        Ok(planner)
    }
}
