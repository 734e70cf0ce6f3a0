//! The builder of a scatter.

use upsweep_kernels::internal::{Common, Planner};

use crate::catalog;
use crate::element::Kind;
use crate::layout::{Indexing, Matrix, Mean, Moves, Tuples, copy_elements};
use crate::method::{Method, elementary};
use crate::options::Mode;
use crate::shapes::Shapes;
use crate::tensor::Untyped;
use crate::{Context, Error, Reduction, ScatterOptions, Slice};

/// A scatter to be planned. By default it is in place, unordered, with [`Reduction::None`], and
/// skips bad tuples.
///
/// Results are the same on every run, with two exceptions that [`repeatable`](Self::repeatable)
/// and [`ordered`](Self::ordered) remove: which duplicate wins under `None`, and the grouping of float
/// sums and products, and of means of `f32` and `f64`. Updates
/// are combined before they meet the data, which changes rounding and can overflow where they are huge.
///
/// [`count`](Self::count) counts tuples. Scratch is 4 bytes a tuple: about 17 where the tuples are
/// sorted, and up to 24 for narrow rows in 64 MiB of data or more. A mean adds 4 bytes for each row
/// of the data, and unless it is of `f32` or `f64`, 8 or 12 bytes for each element, up to one binding.
/// Besides the usual errors, [`plan`](Self::plan) refuses shapes that break ONNX's
/// rules, a mean of `bool`, and without the cargo feature `ordered` any scatter of 64-bit elements
/// but a mean of integers.
#[derive(Clone, Debug)]
#[must_use = "a scatter does nothing until it is planned and recorded"]
pub struct Scatter<'a> {
    context: &'a Context,
    data: Untyped<'a>,
    updates: Untyped<'a>,
    indexing: Indexing<'a>,
    reduction: Reduction,
    mode: Mode,
    resets: bool,
    output: Option<Slice<'a>>,
    common: Common<'a>,
}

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

    pub(crate) fn options(mut self, options: ScatterOptions) -> Self {
        (self.indexing.clamps, self.indexing.axis) = (options.clamps, options.axis);
        Self { reduction: options.reduction, mode: options.mode, resets: options.resets, ..self }
    }

    /// How an update meets the value in its cell.
    pub fn reduction(self, reduction: Reduction) -> Self {
        Self { reduction, ..self }
    }

    /// Makes it ONNX's ScatterElements. The indices and the updates have one shape, with as many axes as
    /// the data. Each update goes to its own place, except on `axis`, where its index gives the place; so
    /// on the other axes they are no larger than the data. A negative `axis` counts from the last.
    /// Counts and reports take each index as a tuple.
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

    /// Gives the result of applying the updates one after another, bit for bit but for the payload
    /// of a NaN, on every run and on both paths. Where the order can matter, this sorts the tuples by row.
    #[cfg(feature = "ordered")]
    pub fn ordered(self) -> Self {
        Self { mode: Mode::Ordered, ..self }
    }

    /// Gives the same bits on every run and on both paths, like [`ordered`](Self::ordered), but
    /// groups the float sum or product of a row with many tuples by a fixed tree. So its time hardly
    /// depends on how many share a row. The grouping depends on all the indices. With `ordered` it
    /// has no effect.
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

    /// Moves an index that is out of range to the nearer end of its axis, rather than skipping its
    /// tuple. The status still counts it.
    pub fn clamp(mut self) -> Self {
        self.indexing.clamps = true;
        self
    }

    /// Leaves the data as it is, and writes the whole result here.
    pub fn output(self, output: Slice<'a>) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Writes a [`Status`](crate::Status) on every run. The slice has a length of 2, in `u32` words.
    pub fn status(mut self, status: Slice<'a>) -> Self {
        self.indexing.status = Some(status);
        self
    }

    upsweep_kernels::plan_methods!('a, context);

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
        let (input, output) = planner.input_and_output(
            ("data", data.slice),
            ("output", self.output),
            format.bytes(),
            shapes.data_len(),
        )?;
        let updates =
            planner.input("updates", updates.slice, format.bytes(), shapes.slices_len())?;
        let mut tuples = Tuples::new(&mut planner, &self.indexing, self.common.count, &shapes)?;
        tuples.has_fixed_chunks = self.mode == Mode::Repeatable;
        if input != output {
            copy_elements(&mut planner, input, output, format, shapes.data_len())?;
        }

        let mut matrix = Matrix::new(format, shapes.width, output, updates);
        let method = Method::of_scatter(format, self.reduction, self.mode)
            .on_device(planner.profile(), format);
        // An exact sum lies apart from the data, and starts from nothing anyway.
        if self.resets && self.reduction != Reduction::None && method != Method::AddExactly {
            // The greatest `bool` is 1, which is the identity of a product of bytes.
            let reduction = match elementary(format, self.reduction) {
                Reduction::Min if format.kind == Kind::Bool => Reduction::Mul,
                other => other,
            };
            planner.run(Moves(&tuples, &[(matrix, Method::Reset(reduction))]))?;
        }
        planner.prepare(catalog::for_any_shape(planner.profile(), format, method));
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
