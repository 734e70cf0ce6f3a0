//! What a reduction writes for each line.

use upsweep_kernels::internal::shaders::scan::outcome;
use upsweep_kernels::internal::{Arguments, Range, Variant};
use upsweep_kernels::params;

use crate::array::Array;
use crate::stage::{Stage, Window};

/// What is made of a line's total.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome {
    Value,
    Index(Indexing),
    Box,
}

params! {
    /// Takes the index of a candidate in the input to that in its line.
    pub(crate) struct Indexing {
        /// The candidates' `tie_flip`.
        index_flip: u32,
        index_stride: u32,
        index_period: u32,
    }
}

/// An outcome for each line. Its window counts lines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcomes {
    pub(crate) output: Array,
    pub(crate) outcome: Outcome,
}

impl Outcomes {
    pub(crate) fn values(output: Array) -> Self {
        Self { output, outcome: Outcome::Value }
    }
}

impl Stage for Outcomes {
    fn describe(&self, variant: Variant) -> Variant {
        let variant = self.output.describe(variant);
        match self.outcome {
            Outcome::Value => variant.choose(outcome::VALUE),
            Outcome::Index(_) => variant.choose(outcome::INDEX).params::<Indexing>(),
            Outcome::Box => variant.choose(outcome::BOX),
        }
    }

    fn arguments(&self, arguments: Arguments, window: Window) -> Arguments {
        let arguments = self.output.arguments(arguments, window);
        match &self.outcome {
            Outcome::Index(indexing) => arguments.with(indexing),
            _ => arguments,
        }
    }
}

params! {
    pub(crate) struct UniqueKeys {
        unique: Range,
        /// The runs that the outputs hold.
        room: u32,
    }
}

/// The outcome and the key of each run.
pub(crate) struct KeyedOutcomes(pub(crate) Outcomes, pub(crate) UniqueKeys);

impl Stage for KeyedOutcomes {
    fn describe(&self, variant: Variant) -> Variant {
        self.0.describe(variant).params::<UniqueKeys>()
    }

    fn arguments(&self, arguments: Arguments, window: Window) -> Arguments {
        self.0.arguments(arguments, window).with(&self.1)
    }
}
