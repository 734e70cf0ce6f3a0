//! The builder of a scatter.

use upsweep_kernels::internal::Planner;

use crate::catalog;
use crate::element::Kind;
use crate::layout::{Indexing, Matrix, Mean, Moves, Tuples, copy_elements};
use crate::method::Method;
use crate::shapes::Shapes;
use crate::tensor::Untyped;
use crate::{Context, Count, Error, Reduction, ScatterOptions, Slice};

/// A scatter to be planned. By default it is in place, unordered, with [`Reduction::None`], and
/// skips bad tuples.
///
/// Results are the same on every run, with two exceptions that [`ordered`](Self::ordered) removes:
/// which duplicate wins under `None`, and the grouping of float sums, products and means. Updates
/// are combined before they meet the data, which changes rounding and can overflow where they are huge.
///
/// [`count`](Self::count) counts tuples. Scratch is 4 bytes a tuple: about 17 where the tuples are
/// sorted, and up to 24 for narrow rows in 64 MiB of data or more. A mean adds 4 bytes for each row
/// of the data. Besides the usual errors, [`plan`](Self::plan) refuses shapes that break ONNX's
/// rules, a mean of `bool`, and 64-bit elements without the cargo feature `ordered`.
#[derive(Clone, Debug)]
#[must_use = "a scatter does nothing until it is planned and recorded"]
pub struct Scatter<'a> {
    context: &'a Context,
    data: Untyped<'a>,
    updates: Untyped<'a>,
    indexing: Indexing<'a>,
    reduction: Reduction,
    ordered: bool,
    output: Option<Slice<'a>>,
    count: Option<Count<'a>>,
    scratch: Option<Slice<'a>>,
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
            ordered: false,
            output: None,
            count: None,
            scratch: None,
        }
    }

    pub(crate) fn options(mut self, options: ScatterOptions) -> Self {
        self.indexing.clamps = options.clamps;
        Self { reduction: options.reduction, ordered: options.ordered, ..self }
    }

    /// How an update meets the value in its cell.
    pub fn reduction(self, reduction: Reduction) -> Self {
        Self { reduction, ..self }
    }

    /// Gives the result of applying the updates one after another, bit for bit but for the payload
    /// of a NaN, on every run and on both paths. Where the order can matter, this sorts the tuples by row.
    #[cfg(feature = "ordered")]
    pub fn ordered(self) -> Self {
        Self { ordered: true, ..self }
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
        let shapes = Shapes::of_scatter(&data.shape, &self.indexing.indices.shape, &updates.shape)?;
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
        let tuples = Tuples::new(&mut planner, &self.indexing, self.count, &shapes)?;
        if input != output {
            copy_elements(&mut planner, input, output, format, shapes.data_len())?;
        }

        let mut matrix = Matrix { format, width: shapes.width, data: output, slices: updates };
        let method = Method::of_scatter(format, self.reduction, self.ordered);
        if method.only_copies() {
            matrix = matrix.as_bits(&shapes)?;
        }
        if is_mean {
            planner.run(Mean(&tuples, matrix, method))?;
        } else {
            planner.run(Moves(&tuples, &[(matrix, method)]))?;
        }
        planner.prepare(catalog::for_any_shape(planner.profile(), format, method));
        Ok(planner)
    }
}
