//! The flags that a caller's predicate gives for views or for several columns.
//!
//! A compaction's kernel has few bindings to spare. So a transform first writes a byte for each element to scratch, and
//! the compaction takes those as its flags.

use upsweep_kernels::internal::{
    BoundColumns, Column, Counted, ElementType, Planner, Reader, Returns, UserFunction,
};
use upsweep_kernels::{Error, Slice};
use upsweep_transform::internal::TransformJob;

use crate::engine::load::Flags;

/// A caller's predicate, in the form that a transform calls.
#[derive(Clone, Debug)]
pub(crate) struct ColumnPredicate {
    types: Vec<ElementType>,
    function: UserFunction,
}

impl ColumnPredicate {
    /// Checks that `wgsl` defines a predicate of columns of these `types`.
    pub(crate) fn new(reader: Reader, wgsl: &str, types: Vec<ElementType>) -> Result<Self, Error> {
        let flag = [ElementType::of::<bool>()];
        let function =
            UserFunction::of_columns(reader, "predicate", wgsl, &types, Returns::Columns(&flag))?;
        Ok(Self { types, function })
    }
}

/// The flags that a predicate gives for its input, which [`Filter::flags`](crate::Filter::flags) returns. They are
/// computed by the compaction that takes them.
#[derive(Clone, Debug)]
#[must_use]
pub struct PredicateFlags<'a> {
    pub(crate) predicate: &'a ColumnPredicate,
    pub(crate) input: Vec<Column<'a>>,
}

impl<'a> PredicateFlags<'a> {
    /// Returns the input's columns. Fails if they do not suit the predicate.
    pub(crate) fn columns(&self) -> Result<BoundColumns<'a>, Error> {
        BoundColumns::new((&self.input, &self.predicate.types), (&[], &[]))
    }

    /// Checks the [`columns`](Self::columns), and adds the transform that writes the flags.
    pub(crate) fn computed(
        &self,
        planner: &mut Planner<'_>,
        count: Counted,
        parameters: Option<Slice<'_>>,
    ) -> Result<Flags, Error> {
        let (function, mut columns) = (&self.predicate.function, self.columns()?);
        columns.check(planner, count)?;
        let parameters = planner.parameters(Some(function), parameters)?;
        let flags =
            columns.add_scratch_output(planner, ElementType::of::<bool>(), count.limit.into())?;
        planner.run(TransformJob { count, function, columns: &columns, parameters })?;
        Ok(Flags { flags, bits: 8 })
    }
}
