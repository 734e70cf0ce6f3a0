//! The store of a scan.

use upsweep_kernels::internal::shaders::scan::{extent, store};
use upsweep_kernels::internal::{Arguments, Bounds, Variant};

use crate::array::Array;
use crate::stage::{Stage, Window};

/// A result for each element.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Prefixes {
    pub output: Array,
    pub inclusive: bool,
    /// Whether the first element of a segment gets the initial value rather than what precedes it.
    pub restarts: bool,
    /// Leaves out the elements before the first of these offsets, and from the last on.
    pub within: Option<Bounds>,
}

impl Prefixes {
    /// Of all the elements before each.
    pub fn exclusive(output: Array) -> Self {
        Self { output, inclusive: false, restarts: false, within: None }
    }
}

impl Stage for Prefixes {
    fn describe(&self, variant: Variant) -> Variant {
        let variant = (self.output.describe(variant))
            .choose(if self.restarts { store::SEGMENTS } else { store::PREFIXES })
            .specialize("UPS_INCLUSIVE", self.inclusive);
        match self.within {
            Some(_) => variant.choose(extent::OFFSETS).params::<Bounds>(),
            None => variant.choose(extent::ALL),
        }
    }

    fn arguments(&self, arguments: Arguments, window: Window) -> Arguments {
        self.within.iter().fold(self.output.arguments(arguments, window), Arguments::with)
    }

    fn element_size(&self) -> u64 {
        self.output.layout.size()
    }
}
