//! The builder of a gather.

use upsweep_kernels::internal::{Common, Planner};

use crate::catalog;
use crate::layout::{Indexing, Matrix, Moves, Tuples};
use crate::method::Method;
use crate::shapes::Shapes;
use crate::tensor::Untyped;
use crate::{Context, Error, GatherOptions, Slice};

/// A gather to be planned. By default it has no batch axes, and a bad tuple gives a row of zeros.
/// It copies bits, so the result is the same on every run.
///
/// [`count`](Self::count) counts tuples. Scratch is 4 bytes a tuple. Besides the usual errors,
/// [`plan`](Self::plan) refuses shapes that break ONNX's rules.
#[derive(Clone, Debug)]
#[must_use = "a gather does nothing until it is planned and recorded"]
pub struct Gather<'a> {
    context: &'a Context,
    data: Untyped<'a>,
    indexing: Indexing<'a>,
    output: Slice<'a>,
    batch_dims: usize,
    common: Common<'a>,
}

impl<'a> Gather<'a> {
    pub(crate) fn new(
        context: &'a Context,
        data: Untyped<'a>,
        indices: Untyped<'a>,
        output: Slice<'a>,
    ) -> Self {
        let indexing = Indexing::new(indices);
        Self { context, data, indexing, output, batch_dims: 0, common: Common::default() }
    }

    pub(crate) fn options(mut self, options: GatherOptions) -> Self {
        (self.indexing.clamps, self.indexing.axis) = (options.clamps, options.axis);
        self.batch_dims(options.batch_dims)
    }

    /// The data and the indices share their first `batch_dims` axes, and a tuple indexes the axes
    /// after those within its own batch.
    pub fn batch_dims(self, batch_dims: usize) -> Self {
        Self { batch_dims, ..self }
    }

    /// Makes it ONNX's GatherElements, the reverse of [`Scatter::elements`](crate::Scatter::elements).
    /// The output has the shape of the indices.
    ///
    /// ```
    /// use upsweep_scatter_nd::{GatherOptions, blocking};
    ///
    /// let options = GatherOptions::new().elements(-1);
    /// let (picked, _) = blocking::gather((&[1, 2, 3, 4], &[2, 2]), (&[1, 0], &[2, 1]), options)?;
    /// assert_eq!(picked, [2, 3]);
    /// # Ok::<(), upsweep_scatter_nd::Error>(())
    /// ```
    #[doc(alias = "GatherElements")]
    pub fn elements(mut self, axis: isize) -> Self {
        self.indexing.axis = Some(axis);
        self
    }

    /// As [`Scatter::clamp`](crate::Scatter::clamp).
    pub fn clamp(mut self) -> Self {
        self.indexing.clamps = true;
        self
    }

    /// As [`Scatter::status`](crate::Scatter::status).
    pub fn status(mut self, status: Slice<'a>) -> Self {
        self.indexing.status = Some(status);
        self
    }

    upsweep_kernels::plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let Indexing { indices, axis, .. } = &self.indexing;
        let shapes = Shapes::new(&self.data.shape, &indices.shape, self.batch_dims, *axis)?;
        let format = self.data.format;
        let mut planner = Planner::new(context, "upsweep gather");
        let data = planner.input("data", self.data.slice, format.bytes(), shapes.data_len())?;
        let slices = planner.output("output", self.output, format.bytes(), shapes.slices_len())?;
        let tuples = Tuples::new(&mut planner, &self.indexing, self.common.count, &shapes)?;
        let matrix = Matrix::new(format, shapes.width, data, slices).as_bits(&shapes)?;
        planner.run(Moves(&tuples, &[(matrix, Method::Gather)]))?;
        planner.prepare(catalog::for_any_shape(planner.profile(), format, Method::Gather));
        Ok(planner)
    }
}
