//! The stages of a compaction; see `scan/tiles/flags.wgsl`.

use upsweep_kernels::internal::shaders::scan::{flag, keep};
use upsweep_kernels::internal::{Arguments, Range, Variant};
use upsweep_kernels::params;

use crate::array::Array;
use crate::operator::{Op, Operator};
use crate::stage::{Stage, Window};

/// Flags the last element of each run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunEnds {
    pub(crate) of_floats: bool,
}

impl Stage for RunEnds {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(flag::RUN_ENDS).specialize("UPS_RUNS_ARE_OF_FLOATS", self.of_floats)
    }
}

/// What is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// The flagged elements.
    Kept,
    /// Those, and then the others.
    Sides,
    /// The flagged elements, and the distance between them.
    Lengths,
    /// For each element, how many before it are flagged.
    Numbers,
}

impl Keep {
    /// What the flags are scanned with.
    pub(crate) fn operator(self) -> Operator {
        if self == Self::Lengths { Operator::Runs } else { Operator::number::<u32>(Op::Sum) }
    }
}

params! {
    pub(crate) struct KeepParams {
        /// The elements that the outputs hold.
        room: u32,
        indices: Range,
        lengths: Range,
        /// The number of kept elements, for `Sides`.
        split: Range,
    }
}

/// The store of a compaction.
pub(crate) struct Keeping {
    pub(crate) keep: Keep,
    pub(crate) output: Array,
    pub(crate) has_values: bool,
    pub(crate) has_indices: bool,
    pub(crate) params: KeepParams,
}

impl Stage for Keeping {
    fn describe(&self, variant: Variant) -> Variant {
        let file = match self.keep {
            Keep::Kept => keep::KEPT,
            Keep::Sides => keep::SIDES,
            Keep::Lengths => keep::LENGTHS,
            Keep::Numbers => keep::NUMBERS,
        };
        (self.output.describe(variant))
            .choose(file)
            .params::<KeepParams>()
            .specialize("UPS_KEEPS_VALUES", self.has_values)
            .specialize("UPS_KEEPS_INDICES", self.has_indices)
    }

    fn arguments(&self, arguments: Arguments, window: Window) -> Arguments {
        self.output.arguments(arguments, window).with(&self.params)
    }

    fn needs_total(&self) -> bool {
        self.keep == Keep::Sides
    }
}
