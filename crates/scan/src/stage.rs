//! A scan is a load, an operator and a store; see `scan/kernel.wgsl`.

use upsweep_kernels::internal::{Arguments, Range, UserFunction, Variant};

/// A step of a load or of a store. It owns its files, its parameters and its bindings.
pub trait Stage {
    /// Chooses its files, and adds its parameter struct.
    fn describe(&self, variant: Variant) -> Variant;

    /// Adds the values of that struct, for a dispatch over `window`.
    fn arguments(&self, arguments: Arguments, _window: Window) -> Arguments {
        arguments
    }

    /// The most bytes that it binds for an element of the window, if that is above a word.
    fn element_size(&self) -> u64 {
        4
    }

    /// The caller's WGSL that it calls.
    fn function(&self) -> Option<&UserFunction> {
        None
    }

    /// Whether it reads the job's total, which takes a pass of its own.
    fn needs_total(&self) -> bool {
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
    pub(crate) fn whole(len: impl Into<u64>) -> Self {
        Self { first: 0, len: len.into() }
    }

    /// Its part of an array with `words` to an element.
    pub fn of(self, range: Range, words: u32) -> Range {
        let size = 4 * u64::from(words);
        range.part(self.first * size, self.len * size)
    }
}
