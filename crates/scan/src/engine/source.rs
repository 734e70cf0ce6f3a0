//! Where a scan or a reduction gets its elements: from one plain array, or from the columns of a map.
//!
//! The engine's kernels read a plain array themselves, with or without a map. They read views and tuples through the
//! code that `BoundColumns` writes. Each of those arrays takes a binding, and if the device has too few, a transform
//! first writes the mapped values to scratch.

use std::sync::Arc;

use upsweep_kernels::internal::{
    Arguments, BoundColumns, Column, ColumnParams, Counted, ElementType, Planner, Range, Reader,
    Returns, UserCode, UserFunction, Variant,
};
use upsweep_kernels::{Error, Slice};
use upsweep_transform::internal::TransformJob;

use super::layout::{Layout, Stored};
use super::load::{Call, Role, Words};
use super::operator::Operator;
use super::part::{KernelPart, Span};
use super::setup::Setup;

/// A caller's map in the two forms that read columns.
#[derive(Clone, Debug)]
pub(crate) struct ColumnMap {
    types: Vec<ElementType>,
    /// The form that the engine's kernels call.
    pub(crate) fused: UserFunction,
    /// The form that a transform calls.
    separate: UserFunction,
}

/// Returns the type in which a transform writes the values of `operator`. A 16-bit float stays an unrounded `f32`.
fn value_type(operator: &Operator) -> ElementType {
    ElementType::of_size(4 * operator.layout().words as usize)
}

impl ColumnMap {
    /// Checks that `wgsl` maps columns of these `types` to a value of `operator`.
    pub(crate) fn new(
        reader: Reader,
        wgsl: &str,
        types: Vec<ElementType>,
        operator: &Operator,
    ) -> Result<Self, Error> {
        let function = |returns| UserFunction::of_columns(reader, "map", wgsl, &types, returns);
        let value = [value_type(operator)];
        let (fused, separate) =
            (function(Returns::Value(operator.wanted()))?, function(Returns::Columns(&value))?);
        Ok(Self { types, fused, separate })
    }
}

/// Passes an element of each column to a caller's map.
pub(crate) struct ColumnCall<'a> {
    pub(crate) call: Call<'a>,
    pub(crate) columns: BoundColumns<'a>,
}

impl KernelPart for ColumnCall<'_> {
    fn describe(&self, variant: Variant) -> Variant {
        let mut code = UserCode::default();
        self.columns.declare_arrays(&mut code);
        for input in 0..self.columns.inputs.len() {
            self.columns.add_reader(&mut code, input, format!("ups_input{input}"));
        }
        self.call.describe(variant).column_code(Arc::new(code)).params::<ColumnParams>()
    }

    fn arguments(&self, arguments: Arguments, span: Span) -> Arguments {
        self.call.arguments(arguments, span).with(&self.columns.params(span.first, span.len))
    }

    fn element_size(&self) -> u64 {
        self.columns.element_size()
    }

    fn function(&self) -> Option<&UserFunction> {
        self.call.function()
    }
}

/// The input of a scan or a reduction, before the planner has checked it.
pub(crate) enum Source<'a> {
    Plain(Slice<'a>),
    Columns(&'a ColumnMap, BoundColumns<'a>),
}

/// The `input` and the `element` of a job.
pub(crate) type Elements<'a> = (Stored, Box<dyn KernelPart + 'a>);

impl Setup {
    /// Returns the source of the caller's `input`. Fails if that does not suit the map.
    pub(crate) fn source<'a>(&'a self, input: &[Column<'a>]) -> Result<Source<'a>, Error> {
        let takes_plain = self.map.is_some() || self.column_map.is_none();
        match (Column::only_array(input).filter(|_| takes_plain), &self.column_map) {
            (Some(slice), _) => Ok(Source::Plain(slice)),
            (None, Some(map)) => {
                Ok(Source::Columns(map, BoundColumns::new((input, &map.types), (&[], &[]))?))
            }
            (None, None) => {
                let reason =
                    "only a map reads views or several columns: give one plain array".into();
                Err(Error::InvalidArgument { argument: "input", reason })
            }
        }
    }

    /// Returns the elements of the plain array in `range`, which go through the map if there is one.
    pub(crate) fn plain_elements(
        &self,
        planner: &mut Planner<'_>,
        range: Range,
        parameters: Option<Slice<'_>>,
    ) -> Result<Elements<'_>, Error> {
        Ok(match Call::checked(planner, Role::Map, self.map.as_ref(), parameters)? {
            Some(call) => (self.stored.at(range), Box::new(call)),
            None => (self.stored.at(range), Box::new(Words)),
        })
    }
}

impl<'a> Source<'a> {
    /// The most storage bindings that any of the engine's kernels has besides its input and a map's parameters.
    pub(crate) const MOST_BINDINGS: usize = 6;

    /// The slices whose length and count are the source's. There is at least one.
    pub(crate) fn counted(&self) -> Vec<Slice<'a>> {
        match self {
            Self::Plain(slice) => vec![*slice],
            Self::Columns(_, columns) => columns.counted().1,
        }
    }

    /// Checks a source that is only read, and returns its elements. `own_bindings` is the most storage bindings that
    /// the job's kernels have besides their input and the map's parameters.
    pub(crate) fn checked(
        self,
        planner: &mut Planner<'_>,
        setup: &'a Setup,
        count: Counted,
        parameters: Option<Slice<'_>>,
        own_bindings: usize,
    ) -> Result<Elements<'a>, Error> {
        let len = count.limit.into();
        let (map, mut columns) = match self {
            Self::Plain(slice) => {
                let range = planner.input("input", slice, setup.stored.size(), len)?;
                return setup.plain_elements(planner, range, parameters);
            }
            Self::Columns(map, columns) => (map, columns),
        };
        columns.check(planner, count)?;
        let parameters = planner.parameters(Some(&map.fused), parameters)?;
        if columns
            .check_bindings(planner, own_bindings + usize::from(map.fused.parameter_words > 0))
            .is_ok()
        {
            // The job binds no input of its own. The layout only tells it how much a thread holds for an element.
            let layout = Layout::words(columns.inputs.iter().map(|it| it.units.count).sum());
            let call = Call { role: Role::Map, function: &map.fused, parameters };
            return Ok((layout.at(Range::NONE), Box::new(ColumnCall { call, columns })));
        }
        let values = columns.add_scratch_output(planner, value_type(&setup.operator), len)?;
        planner.run(TransformJob {
            count,
            function: &map.separate,
            columns: &columns,
            parameters,
        })?;
        Ok((Layout::words(setup.operator.layout().words).at(values), Box::new(Words)))
    }
}
