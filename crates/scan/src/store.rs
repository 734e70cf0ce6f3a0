//! What is done with the results.

use upsweep_kernels::internal::shaders::scan::store;
use upsweep_kernels::internal::{Arguments, Range, Variant};
use upsweep_kernels::params;

use crate::stage::{Stage, Window};

/// A result of `words` for each element.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Prefixes {
    pub output: Range,
    pub words: u32,
    pub inclusive: bool,
    /// Whether the first element of a segment gets the initial value rather than what precedes it.
    pub restarts: bool,
}

params! {
    struct PrefixParams {
        output: Range,
    }
}

impl Prefixes {
    /// Of all the elements before each.
    pub fn exclusive(output: Range, words: u32) -> Self {
        Self { output, words, inclusive: false, restarts: false }
    }
}

impl Stage for Prefixes {
    fn describe(&self, variant: Variant) -> Variant {
        variant
            .choose(if self.restarts { store::SEGMENTS } else { store::PREFIXES })
            .params::<PrefixParams>()
            .constant("UPS_OUTPUT_WORDS", self.words)
            .specialize("UPS_INCLUSIVE", self.inclusive)
    }

    fn arguments(&self, arguments: Arguments, window: Window) -> Arguments {
        arguments.with(&PrefixParams { output: window.of(self.output, self.words) })
    }
}

params! {
    /// The elements that the load counts or, if they have no words, their indices.
    pub(crate) struct Kept {
        output: Range,
        /// The elements that the output holds.
        room: u32,
    }
}

impl Stage for Kept {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(store::KEPT).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, _: Window) -> Arguments {
        arguments.with(self)
    }

    fn compacts(&self) -> bool {
        true
    }
}

params! {
    /// The same for the ends of runs, with each run's length.
    pub(crate) struct Runs {
        output: Range,
        room: u32,
        lengths: Range,
    }
}

impl Stage for Runs {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(store::RUNS).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, _: Window) -> Arguments {
        arguments.with(self)
    }

    fn compacts(&self) -> bool {
        true
    }
}
