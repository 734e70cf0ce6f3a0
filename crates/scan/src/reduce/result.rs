//! The stores of reductions, which write one result for each line; see `reduce/result.wgsl`.

use upsweep_kernels::internal::shaders::reduce::line_result;
use upsweep_kernels::internal::{Arguments, Range, Variant};
use upsweep_kernels::params;

use crate::engine::layout::Stored;
use crate::engine::part::{KernelPart, Span};

/// What is written for a line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LineResult {
    /// The line's total.
    Value,
    /// The index of the line's best element, for argmin and argmax.
    Index(Indexing),
    /// The minimum and the maximum of each component.
    Box,
}

params! {
    /// Converts an element's position in the whole input to its index within its line.
    pub(crate) struct Indexing {
        /// The `tie_flip` with which the positions were encoded.
        index_flip: u32,
        /// The distance between neighbouring elements of a line.
        index_stride: u32,
        /// The length of a line along an axis, or `u32::MAX` for segments and runs.
        index_period: u32,
    }
}

/// The store that writes one result for each line. The span that it is given counts lines, not elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineResults {
    pub(crate) output: Stored,
    pub(crate) kind: LineResult,
}

impl LineResults {
    /// Returns the store that writes each line's total as it is.
    pub(crate) fn values(output: Stored) -> Self {
        Self { output, kind: LineResult::Value }
    }
}

impl KernelPart for LineResults {
    fn describe(&self, variant: Variant) -> Variant {
        let variant = self.output.describe(variant);
        match self.kind {
            LineResult::Value => variant.choose(line_result::VALUE),
            LineResult::Index(_) => variant.choose(line_result::INDEX).params::<Indexing>(),
            LineResult::Box => variant.choose(line_result::BOX),
        }
    }

    fn arguments(&self, arguments: Arguments, span: Span) -> Arguments {
        let arguments = self.output.arguments(arguments, span);
        match &self.kind {
            LineResult::Index(indexing) => arguments.with(indexing),
            _ => arguments,
        }
    }
}

params! {
    pub(crate) struct UniqueKeys {
        /// Receives the key of each run.
        unique: Range,
        /// The number of runs that the outputs can hold.
        capacity: u32,
    }
}

/// The store of a reduction by key, which writes each run's result and its key.
pub(crate) struct RunResults(pub(crate) LineResults, pub(crate) UniqueKeys);

impl KernelPart for RunResults {
    fn describe(&self, variant: Variant) -> Variant {
        self.0.describe(variant).params::<UniqueKeys>()
    }

    fn arguments(&self, arguments: Arguments, span: Span) -> Arguments {
        self.0.arguments(arguments, span).with(&self.1)
    }
}
