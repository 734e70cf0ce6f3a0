//! [`Gather`], the builder of GatherND and GatherElements. A gather has two kernels: `resolve.wgsl` turns the
//! tuples into rows, and `direct.wgsl` copies those rows. GatherElements mostly needs only the second, which
//! then reads the indices itself.

use upsweep_kernels::internal::{Common, OutputCount, Planner};

use crate::layout::{Indexing, Matrix, Moves, Tuples};
use crate::method::Method;
use crate::shapes::Shapes;
use crate::tensor::Untyped;
use crate::{Context, Error, GatherOptions, Operand, Slice, Status};

/// A gather that has not been planned yet. [`Scatterer::gather`](crate::Scatterer::gather) makes one.
///
/// By default it has no batch axes, and a bad tuple gives a row of zeros. A gather only copies bits, so its result
/// is the same on every run. It needs up to 4 bytes of scratch for each tuple.
///
/// Besides the errors that every operation has, [`plan`](Self::plan) fails if the shapes break [ONNX's
/// rules](crate#onnxs-rules-and-their-errors).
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

upsweep_kernels::operation!(['a] Gather<'a>);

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

    /// Applies the options of a call on host slices.
    pub(crate) fn options(mut self, options: GatherOptions) -> Self {
        (self.indexing.clamps, self.indexing.axis) = (options.clamps, options.axis);
        self.batch_dims(options.batch_dims)
    }

    /// Treats the first `batch_dims` axes of the data and of the indices, which must agree, as batch axes. A tuple
    /// then indexes the axes that follow them, within its own batch.
    pub fn batch_dims(self, batch_dims: usize) -> Self {
        Self { batch_dims, ..self }
    }

    /// Switches to ONNX's GatherElements along `axis`, the reverse of
    /// [`Scatter::elements`](crate::Scatter::elements). Each index picks one element, so the output has the shape
    /// of the indices.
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

    /// Moves an index that is out of range to the nearer end of its axis, instead of writing a row of zeros. The
    /// [`status`](Self::status) still counts its tuple as bad.
    pub fn clamp(mut self) -> Self {
        self.indexing.clamps = true;
        self
    }

    /// Writes a [`Status`](crate::Status), which counts the bad tuples, to `status` on every run. The slice holds
    /// two `u32` words.
    pub fn status(mut self, status: impl Operand<'a, Status>) -> Self {
        self.indexing.status = Some(status.into_slice());
        self
    }

    upsweep_kernels::plan_methods!(
        /// A gather counts index tuples, in row-major order. Tuples past the count are not checked, and their part
        /// of the output is not written. The [`status`](Self::status) is written whatever the count.
        'a,
        context
    );

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let Indexing { indices, axis, .. } = &self.indexing;
        let shapes = Shapes::new(&self.data.shape, &indices.shape, self.batch_dims, *axis)?;
        let format = self.data.format;
        let mut planner = Planner::new(context, "upsweep gather");
        let data = planner.input("data", self.data.slice, format.bytes(), shapes.data_len())?;
        let slices = planner.output("output", self.output, format.bytes(), shapes.slices_len())?;
        let tuples = Tuples::new(&mut planner, &self.indexing, self.common.count, &shapes, None)?;
        planner.set_count(&[slices], OutputCount::by_rows(tuples.count, 1, shapes.width.into()));
        let matrix = Matrix::new(format, shapes.width, data, slices).as_bits(&shapes)?;
        planner.run(Moves(&tuples, &[(matrix, Method::Gather)]))?;
        tuples.prepare(&mut planner, format, Method::Gather);
        Ok(planner)
    }
}
