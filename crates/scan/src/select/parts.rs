//! The kernel parts that only compactions use; see `select/compact.wgsl`.

use upsweep_kernels::internal::shaders::scan::scan_flags;
use upsweep_kernels::internal::shaders::select::compaction_output;
use upsweep_kernels::internal::{Arguments, Range, Variant};
use upsweep_kernels::params;

use crate::engine::layout::Stored;
use crate::engine::operator::{Op, Operator};
use crate::engine::part::{KernelPart, Span};

/// Flags the last element of each run of equal ones.
#[derive(Clone, Copy, Debug)]
pub struct RunEnds {
    /// Whether the elements are floats, whose zeros are equal and whose NaNs are too.
    pub(crate) of_floats: bool,
}

impl KernelPart for RunEnds {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(scan_flags::RUN_ENDS).specialize("UPS_RUNS_ARE_OF_FLOATS", self.of_floats)
    }
}

/// What a compaction writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writes {
    /// The flagged elements.
    Kept,
    /// The flagged elements, and after them the others.
    Partition,
    /// The flagged elements, each of which ends a run, and the length of each run.
    RunLengths,
    /// For each element, the number of flagged elements before it, which is the number of its run.
    RunNumbers,
}

impl Writes {
    /// The operator with which the flags are scanned.
    pub(crate) fn operator(self) -> Operator {
        if self == Self::RunLengths { Operator::RunEnds } else { Operator::number::<u32>(Op::Sum) }
    }
}

params! {
    pub(crate) struct CompactionParams {
        /// The number of elements that the outputs can hold.
        capacity: u32,
        /// Receives the index of each element that is written.
        indices: Range,
        /// Receives the length of each run.
        lengths: Range,
        /// For a partition, the word that holds the number of kept elements. It is the job's total.
        split: Range,
    }
}

/// The store of a compaction.
pub(crate) struct CompactionStore {
    pub(crate) writes: Writes,
    pub(crate) output: Stored,
    /// Whether the elements themselves are written to `output`.
    pub(crate) has_values: bool,
    /// Whether the elements' indices are written.
    pub(crate) has_indices: bool,
    pub(crate) params: CompactionParams,
}

impl KernelPart for CompactionStore {
    fn describe(&self, variant: Variant) -> Variant {
        let choice = match self.writes {
            Writes::Kept => compaction_output::KEPT,
            Writes::Partition => compaction_output::PARTITION,
            Writes::RunLengths => compaction_output::RUN_LENGTHS,
            Writes::RunNumbers => compaction_output::RUN_NUMBERS,
        };
        let layout = self.output.layout;
        let variant = match layout.is_packed() {
            true => variant.constant("UPS_PACKED_BITS", layout.bits()),
            false => variant,
        };
        (self.output.describe(variant))
            .choose(choice)
            .params::<CompactionParams>()
            .specialize("UPS_KEEPS_VALUES", self.has_values && !layout.is_packed())
            .specialize("UPS_KEEPS_INDICES", self.has_indices)
    }

    fn arguments(&self, arguments: Arguments, span: Span) -> Arguments {
        self.output.arguments(arguments, span).with(&self.params)
    }

    fn needs_total(&self) -> bool {
        self.writes == Writes::Partition
    }
}
