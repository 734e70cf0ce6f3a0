//! A scan is a load, an operator and a store; see `scan/kernel.wgsl`.

use upsweep_kernels::internal::{Arguments, Range, Variant};

/// A load or a store. It owns its files, its parameters and its bindings.
pub trait Stage {
    /// Chooses its files, and adds its parameter struct.
    fn describe(&self, variant: Variant) -> Variant;

    /// Adds the values of that struct, for a dispatch over `window`.
    fn arguments(&self, arguments: Arguments, _window: Window) -> Arguments {
        arguments
    }

    /// Whether an element's work reaches beyond its own index. Such a stage takes its arrays whole,
    /// and a register for each element.
    fn compacts(&self) -> bool {
        false
    }
}

/// The elements that one dispatch binds.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub(crate) first: u64,
    pub(crate) len: u64,
}

impl Window {
    /// Its part of an array with `words` to an element.
    pub fn of(self, range: Range, words: u32) -> Range {
        let size = 4 * u64::from(words);
        range.part(self.first * size, self.len * size)
    }
}
