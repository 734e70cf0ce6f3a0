//! The parts that write a job's output; see `scan/store.wgsl`. Reductions and compactions have further ones.

use upsweep_kernels::internal::shaders::scan::{scan_output, scan_store};
use upsweep_kernels::internal::{Arguments, Bounds, Range, Variant};
use upsweep_kernels::params;

use super::layout::Stored;
use super::part::{KernelPart, Span};

params! {
    struct OutputParams {
        output: Range,
        /// 1 if the output is of 16-bit floats and starts in the upper half of a word, or else 0.
        output_lead: u32,
    }
}

/// Binds the array as the output, for a kernel that writes it with code of its own. Every store starts with this.
impl KernelPart for Stored {
    fn describe(&self, variant: Variant) -> Variant {
        variant
            .choose(scan_store::CUSTOM)
            .choose(if self.layout.is_packed() { scan_output::PACKED } else { scan_output::WORDS })
            .params::<OutputParams>()
            .constant("UPS_OUTPUT_WORDS", self.layout.words)
            .constant("UPS_OUTPUT_FRACTION", self.layout.fraction)
    }

    fn arguments(&self, arguments: Arguments, span: Span) -> Arguments {
        let (output, output_lead) = self.part(span);
        arguments.with(&OutputParams { output, output_lead })
    }
}

/// The store of a scan, which writes a prefix for each element.
#[derive(Clone, Copy)]
pub struct Prefixes {
    /// The array that receives the prefixes.
    pub output: Stored,
    /// Whether an element's prefix includes the element itself.
    pub inclusive: bool,
    /// Whether the first element of a segment gets the initial value, instead of the total of what precedes it.
    pub restarts: bool,
    /// The segments' offsets, if the elements before the first offset and from the last on must not be written. Only
    /// for a store that `restarts`.
    pub within: Option<Bounds>,
}

impl Prefixes {
    /// The store of an exclusive scan without segments.
    pub fn exclusive(output: Stored) -> Self {
        Self { output, inclusive: false, restarts: false, within: None }
    }
}

impl KernelPart for Prefixes {
    fn describe(&self, variant: Variant) -> Variant {
        let variant = self.output.describe(variant).specialize("UPS_INCLUSIVE", self.inclusive);
        match self.within {
            Some(_) => variant.choose(scan_store::OFFSETS).params::<Bounds>(),
            None if self.restarts => variant.choose(scan_store::SEGMENTS),
            None => variant.choose(scan_store::PREFIXES),
        }
    }

    fn arguments(&self, arguments: Arguments, span: Span) -> Arguments {
        self.within.iter().fold(self.output.arguments(arguments, span), Arguments::with)
    }

    fn element_size(&self) -> u64 {
        self.output.layout.size()
    }
}
