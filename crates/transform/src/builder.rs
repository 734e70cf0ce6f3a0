//! The builder of transforms. It checks the operands, and runs a [`TransformJob`].

use upsweep_kernels::internal::{BoundColumns, Column, Common, Planner};
use upsweep_kernels::{Context, Error, IntoSlice, Slice, plan_methods};

use crate::job::TransformJob;
use crate::transformer::Setup;

/// The builder of a transform, which [`Transformer::transform`](crate::Transformer::transform) returns.
///
/// The first input gives the number of elements, and every other column must be at least as long. Without an input, the
/// first output gives it. An output array gets the count of the inputs.
///
/// An output may be one of the inputs, or the records of which an input is a field. It must not overlap an input in any
/// other way. The columns may be larger than a binding, and a transform needs no scratch.
///
/// Each distinct array takes a storage binding, and so do the parameters and a count on the GPU. A device with default
/// limits has eight.
#[derive(Clone, Debug)]
#[must_use]
pub struct Transform<'a> {
    setup: &'a Setup,
    inputs: Vec<Column<'a>>,
    outputs: Vec<Slice<'a>>,
    parameters: Option<Slice<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Transform<'a>);

impl<'a> Transform<'a> {
    pub(crate) fn new(setup: &'a Setup, inputs: Vec<Column<'a>>, outputs: Vec<Slice<'a>>) -> Self {
        Self { setup, inputs, outputs, parameters: None, common: Common::default() }
    }

    /// Gives the function its last argument: one element, which is read on every run.
    pub fn parameters(self, parameters: impl IntoSlice<'a>) -> Self {
        Self { parameters: Some(parameters.into_slice()), ..self }
    }

    plan_methods! {
        /// Nothing is written past the count in any output.
        'a, setup.context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep transform");
        let Setup { function, inputs, outputs, .. } = self.setup;
        let mut columns = BoundColumns::new((&self.inputs, inputs), (&self.outputs, outputs))?;
        let (name, counted) = columns.counted();
        let count = planner.count(self.common.count, name, &counted)?;
        columns.check(&mut planner, count)?;
        let parameters = planner.parameters(Some(function), self.parameters)?;
        planner.run(TransformJob { count, function, columns: &columns, parameters })?;
        Ok(planner)
    }
}
